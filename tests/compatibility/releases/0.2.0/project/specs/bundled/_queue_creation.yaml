stateful: true
outputs:
  handle:
    dtype: resource
    shape: []
    doc: Refers to the queue, and keeps it alive.
attrs:
  component_types:
    type: list(dtype)
    minimum: 1
    doc: The dtype of each component of an element.
  shapes:
    type: list(shape)
    minimum: 0
    doc: >-
      The shape of each component, fully known. If the list is empty, elements may have
      any shapes, but can only be dequeued one at a time.
  capacity:
    type: int
    default: -1
    doc: The size at which enqueues start to wait. A negative number means no limit.
