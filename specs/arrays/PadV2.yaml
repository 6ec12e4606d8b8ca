name: PadV2
extends: _array_border
summary: Adds a border of one value around a tensor.
inputs:
  constant_values:
    dtype: T
    shape: []
    doc: The value that fills the border.
kernel: opwright_kernels.arrays.padding:pad
examples:
  - inputs: {input: [[1, 2], [3, 4]], paddings: [[0, 1], [1, 0]], constant_values: 9}
    outputs: {output: [[9, 1, 2], [9, 3, 4], [9, 9, 9]]}
