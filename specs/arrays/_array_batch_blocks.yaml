extends: _array_op
inputs:
  input:
    doc: A batch axis, then `M` spatial axes, then any others.
  block_shape:
    dtype: Tblock_shape
    shape: [M]
    doc: The block's size on each spatial axis; 1 or more.
attrs:
  Tblock_shape:
    type: dtype
    choices: [int32, int64]
    default: int32
