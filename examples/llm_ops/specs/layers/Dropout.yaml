name: Dropout
extends: _floats
summary: Zeroes values at random, and scales up the rest.
description: |
  Each value is dropped with probability `p`. The others are divided by `1 - p`, which keeps the expected value. No mask
  is saved: the backward pass draws it again from the same seed.
inputs:
  x: {dtype: T, doc: Any tensor.}
outputs:
  y: {dtype: T, shape: x.shape, layout: x, doc: The result.}
attrs:
  p:
    type: float
    default: 0.5
    minimum: 0
    exclusive_maximum: 1
    doc: The probability that a value is dropped.
positional: [x, p]
random: true
kernel: llm_ops_kernels.layers:dropout
arrays: torch
backends:
  triton:
    kernel: llm_ops_kernels.with_triton.dropout:dropout
    arrays: torch
    device: cuda
    when: x.dtype != 'float64'
gradient:
  x: lib.dropout(grad(y), p)
benchmarks:
  - {x: {shape: [512, 2048]}, p: 0.1}
examples:
  - inputs: {x: [1.0, 2.0]}
    attrs: {p: 0}
    outputs: {y: [1, 2]}
