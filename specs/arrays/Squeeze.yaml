name: Squeeze
extends: _array_op
summary: Removes axes of size 1.
inputs:
  input:
    doc: The tensor to remove axes from.
outputs:
  output:
    doc: The same values with fewer axes.
attrs:
  squeeze_dims:
    type: list(int)
    python_name: axis
    default: []
    minimum: 0
    doc: >-
      The axes to remove, each of size 1. They may repeat, and negative ones count from
      the back. If empty, every axis of size 1 goes.
kernel: opwright_kernels.arrays.reshaping:squeeze
shape_function: opwright_kernels.arrays.reshaping_shapes:squeeze
examples:
  - inputs: {input: [[[1], [2]]]}
    outputs: {output: [1, 2]}
  - inputs: {input: [[[1], [2]]]}
    attrs: {axis: [-1]}
    outputs: {output: [[1, 2]]}
