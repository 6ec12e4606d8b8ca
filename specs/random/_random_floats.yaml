extends: _random_seeds
inputs:
  shape:
    dtype: T
    shape: [_]
    doc: The sizes of the result.
outputs:
  output:
    dtype: dtype
    doc: Independent draws, in the given shape.
attrs:
  dtype:
    type: dtype
    choices: [floats]
    doc: The dtype of the result.
  T:
    type: dtype
    choices: [int32, int64]
shape_function: opwright_kernels.random.distributions_shapes:drawn
