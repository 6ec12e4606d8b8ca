stateful: false  # as in TensorFlow's registry; the reference alone makes the op stateful
inputs:
  handle:
    dtype: string
    shape: [2]
    ref: true
    doc: The queue's container and name, as an op without V2 that creates one gives them.
