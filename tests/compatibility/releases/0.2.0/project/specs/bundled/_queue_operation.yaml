stateful: true
inputs:
  handle:
    dtype: resource
    shape: []
    doc: The queue, as a V2 op that creates one gives it.
