name: ZerosLike
extends: _array_like
summary: Makes a tensor of zeros with another's shape and dtype.
description: The zero of `bool` is false, and that of `string` is the empty string.
outputs:
  y:
    doc: The zeros.
attrs:
  T:
    kernel_dtypes: [floats, ints, uints, complexes, quantized, bool, string]
kernel: opwright_kernels.arrays.filling:zeros_like
gradient:
  x: 0
examples:
  - inputs: {x: [[1, 2, 3], [4, 5, 6]]}
    outputs: {y: [[0, 0, 0], [0, 0, 0]]}
  - inputs: {x: [left, right]}
    outputs: {y: ["", ""]}
