name: Pow
extends: _elementwise_binary
summary: Raises each element to a power.
description: >-
  `z = x ** y`, with broadcasting. A negative float to a fractional power is NaN. A negative
  integer exponent is an error.
inputs:
  x:
    doc: The bases.
  y:
    doc: The exponents, which broadcast with `x`.
attrs:
  T:
    choices: [floats, ints, complexes]
kernel: opwright_kernels.math.arithmetic:power
examples:
  - inputs: {x: [2, 3, 5], y: [3, 2, 0]}
    outputs: {z: [8, 9, 1]}
