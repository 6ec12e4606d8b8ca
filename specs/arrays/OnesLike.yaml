name: OnesLike
extends: _array_like
summary: Makes a tensor of ones with another's shape and dtype.
description: The one of `bool` is true.
outputs:
  y:
    doc: The ones.
attrs:
  T:
    choices: [floats, ints, uints, complexes, bool]
kernel: opwright_kernels.arrays.filling:ones_like
gradient:
  x: 0
examples:
  - inputs: {x: [[0, 2, 3], [4, 5, 6]]}
    outputs: {y: [[1, 1, 1], [1, 1, 1]]}
