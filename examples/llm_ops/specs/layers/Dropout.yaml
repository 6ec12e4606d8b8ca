name: Dropout
extends: _floats
summary: Zeroes values at random, and scales up the rest.
description: |
  Each value is dropped with probability `p`. The others are divided by `1 - p`, which keeps the expected value.
inputs:
  x: {dtype: T, doc: Any tensor.}
outputs:
  y: {dtype: T, shape: x.shape, doc: The result.}
  kept: {dtype: bool, shape: x.shape, doc: Which values were not dropped.}
attrs:
  p:
    type: float
    default: 0.5
    minimum: 0
    exclusive_maximum: 1
    doc: The probability that a value is dropped.
  seed:
    type: int
    optional: true
    minimum: 0
    doc: Makes the draws repeat from one run of the program to the next.
positional: [x, p]
stateful: true
kernel: llm_ops_kernels.layers:dropout
gradient:
  x: grad(y) * kept / (1 - p)
examples:
  - inputs: {x: [1.0, 2.0]}
    attrs: {p: 0}
    outputs: {y: [1, 2], kept: [true, true]}
