name: Shape
extends: _array_measure
summary: Gives the size of each of a tensor's axes.
outputs:
  output:
    shape: [_]
    doc: One size per axis; empty for a scalar.
kernel: opwright_kernels.arrays.reshaping:shape
shape_function: opwright_kernels.arrays.reshaping_shapes:shape
examples:
  - inputs: {input: [[1, 2, 3], [4, 5, 6]]}
    outputs: {output: [2, 3]}
