name: Tile
extends: _array_op
summary: Repeats a whole tensor along each of its axes.
inputs:
  input:
    doc: The tensor to repeat.
  multiples:
    dtype: Tmultiples
    shape: [_]
    doc: For each axis, the number of copies; 0 or more.
outputs:
  output:
    doc: The copies. Its size on axis `i` is that of `input` times `multiples[i]`.
attrs:
  Tmultiples:
    type: dtype
    choices: [int32, int64]
    default: int32
kernel: opwright_kernels.arrays.filling:tile
shape_function: opwright_kernels.arrays.filling_shapes:tile
examples:
  - inputs: {input: [[1, 2]], multiples: [2, 3]}
    outputs: {output: [[1, 2, 1, 2, 1, 2], [1, 2, 1, 2, 1, 2]]}
