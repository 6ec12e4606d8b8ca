name: SwiGlu
python_name: swiglu
extends: _floats
summary: Gates one half of the last axis by the other.
description: |
  With `gate` the first half and `value` the second, computes `gate * sigmoid(gate) * value`.
inputs:
  x: {dtype: T, shape: [B..., 2*D], doc: "The gates, and then the values."}
outputs:
  y: {dtype: T, shape: [B..., D], doc: The gated values.}
independent: [B]
kernel: llm_ops_kernels.layers:swiglu
arrays: torch
backends:
  triton:
    kernel: llm_ops_kernels.with_triton.swiglu:swiglu
    arrays: torch
    device: cuda
    when: x.dtype != 'float64'
  cpp: {native: kernels/swiglu.h}
gradient:
  x: lib.swiglu_grad(grad(y), x)
benchmarks:
  - {B: [512], D: 5632, T: float32}
examples:
  - inputs: {x: [[0.0, 1.0, 5.0, 2.0]]}
    outputs: {y: [[0, 1.4621172]]}
