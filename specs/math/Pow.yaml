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
gradient:
  x: grad(z) * conj(y * lib.pow(x, y - 1))
  y: >-
    grad(z) * conj(z * lib.log(lib.select_v2(lib.not_equal(x, 0)
    if T in ('complex64', 'complex128') else lib.greater(x, 0), x, 1)))
examples:
  - inputs: {x: [2, 3, 5], y: [3, 2, 0]}
    outputs: {z: [8, 9, 1]}
