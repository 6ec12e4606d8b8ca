outputs:
  handle:
    dtype: string
    shape: [2]
    ref: true
    doc: The queue's container and name, for the queue ops without V2.
