attrs:
  container:
    type: string
    default: ""
    doc: The namespace of `shared_name`. Empty means `localhost`.
  shared_name:
    type: string
    default: ""
    doc: >-
      If not empty, every op in the process that gives this name and container gets the
      same queue, and their other attrs must agree.
