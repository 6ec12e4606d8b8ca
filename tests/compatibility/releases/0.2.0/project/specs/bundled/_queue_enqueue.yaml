extends: _queue_operation
inputs:
  components:
    dtype: Tcomponents
    doc: >-
      One tensor for each component, of exactly the queue's dtype. Python numbers count as
      int32 or float32.
attrs:
  Tcomponents:
    type: list(dtype)
    minimum: 1
  timeout_ms:
    type: int
    default: -1
    doc: >-
      How many milliseconds to wait before raising `DeadlineExceededError`, or -1 for no
      limit. Elements that went in by then stay.
requires:
  - that: timeout_ms >= -1
    else: timeout_ms must be 0 or more, or -1 for no limit
