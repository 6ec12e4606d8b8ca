name: Shape
extends: _array_measure
summary: Gives the size of each of a tensor's axes.
outputs:
  output:
    shape: [input.rank]
    doc: One size per axis; empty for a scalar.
requires:
  - that: out_type == 'int64' or all(n < 2**31 for n in input.shape)
    else: out_type must hold each size
kernel: opwright_kernels.arrays.reshaping:shape
examples:
  - inputs: {input: [[1, 2, 3], [4, 5, 6]]}
    outputs: {output: [2, 3]}
