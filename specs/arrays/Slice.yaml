name: Slice
extends: _array_op
summary: Cuts a box out of a tensor.
description: |
  Along axis `i` the box covers `begin[i]` up to, but not including,
  `begin[i] + size[i]`. It must lie inside the tensor.
inputs:
  input:
    doc: The tensor to cut from.
  begin:
    dtype: Index
    shape: [rank]
    doc: Where the box starts on each axis, from 0.
  size:
    dtype: Index
    shape: [rank]
    doc: The box's size on each axis. -1 reaches to the end.
outputs:
  output:
    doc: The values in the box.
attrs:
  Index:
    type: dtype
    choices: [int32, int64]
kernel: opwright_kernels.arrays.slicing:slice_box
shape_function: opwright_kernels.arrays.slicing_shapes:slice_box
examples:
  - inputs: {input: [[1, 2, 3], [4, 5, 6], [7, 8, 9]], begin: [1, 1], size: [1, -1]}
    outputs: {output: [[5, 6]]}
