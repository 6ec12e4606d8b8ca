extends: _queue_operation
outputs:
  components:
    dtype: component_types
    doc: One tensor for each component.
attrs:
  component_types:
    type: list(dtype)
    minimum: 1
    doc: The queue's dtypes. For a priority queue, the priority's `int64` comes first.
  timeout_ms:
    type: int
    default: -1
    doc: >-
      How many milliseconds to wait before raising `DeadlineExceededError`, or -1 for no
      limit. A dequeue that times out removes nothing.
requires:
  - that: timeout_ms >= -1
    else: timeout_ms must be 0 or more, or -1 for no limit
