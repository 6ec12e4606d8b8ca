name: Sign
extends: _elementwise_unary
summary: Gives -1, 0 or 1 for each element, by its sign.
description: "`y = x / |x|`, or 0 where `x` is 0, for complex numbers too. NaN stays NaN."
attrs:
  T:
    choices: [floats, ints, complexes]
kernel: numpy:sign
examples:
  - inputs: {x: [-2, 0, 3]}
    outputs: {y: [-1, 0, 1]}
