name: Size
extends: _array_measure
summary: Counts a tensor's elements.
outputs:
  output:
    shape: []
    doc: The product of the sizes; 1 for a scalar.
kernel: opwright_kernels.arrays.reshaping:size
shape_function: opwright_kernels.arrays.reshaping_shapes:size
examples:
  - inputs: {input: [[1, 2, 3], [4, 5, 7]]}
    outputs: {output: 6}
