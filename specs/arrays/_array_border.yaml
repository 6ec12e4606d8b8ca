extends: _array_op
inputs:
  input:
    doc: The tensor to pad.
  paddings:
    dtype: Tpaddings
    shape: [_, 2]
    doc: For each axis, how many values to add before it and after it; 0 or more.
outputs:
  output:
    doc: The padded tensor. Each size has grown by its row of `paddings`.
attrs:
  Tpaddings:
    type: dtype
    choices: [int32, int64]
    default: int32
