extends: _queue_dequeue
inputs:
  n:
    dtype: int32
    shape: []
    doc: How many elements to take, 0 or more.
outputs:
  components:
    doc: One tensor for each component, with the elements along a new axis 0.
