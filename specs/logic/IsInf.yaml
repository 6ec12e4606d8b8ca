name: IsInf
extends: _float_test
summary: Tells which elements are infinite.
kernel: numpy:isinf
examples:
  - inputs: {x: [1.0, .nan, -.inf]}
    outputs: {y: [false, false, true]}
