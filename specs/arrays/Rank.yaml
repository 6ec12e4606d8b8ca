name: Rank
extends: _array_measure
summary: Counts a tensor's axes.
outputs:
  output:
    dtype: int32
    shape: []
    doc: The number of axes; 0 for a scalar.
attrs:
  out_type: null
kernel: opwright_kernels.arrays.reshaping:rank
examples:
  - inputs: {input: [[[1, 2], [3, 4]]]}
    outputs: {output: 3}
