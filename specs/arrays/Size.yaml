name: Size
extends: _array_measure
summary: Counts a tensor's elements.
outputs:
  output:
    shape: []
    doc: The product of the sizes; 1 for a scalar.
requires:
  - that: out_type == 'int64' or prod(input.shape) < 2**31
    else: out_type must hold the size
kernel: opwright_kernels.arrays.reshaping:size
examples:
  - inputs: {input: [[1, 2, 3], [4, 5, 7]]}
    outputs: {output: 6}
