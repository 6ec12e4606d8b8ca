name: IsNan
extends: _float_test
summary: Tells which elements are NaN.
kernel: numpy:isnan
examples:
  - inputs: {x: [1.0, .nan, .inf]}
    outputs: {y: [false, true, false]}
