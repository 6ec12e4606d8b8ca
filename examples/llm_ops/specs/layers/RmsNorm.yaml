name: RmsNorm
extends: _training_floats
summary: Divides each row by its root mean square, then scales and shifts it.
description: |
  Computes `y = x / sqrt(mean(x**2) + epsilon) * weight + bias`, with the mean over the last axis.
inputs:
  x: {dtype: T, shape: [B..., D], doc: The rows to normalise.}
  weight: {dtype: T, shape: [D], doc: One factor for each column.}
  bias: {dtype: T, shape: [D], optional: true, doc: Added last.}
outputs:
  y: {dtype: T, shape: [B..., D], layout: x, doc: The normalised rows.}
  rstd: {dtype: float32, shape: [B...], saved: true, doc: One over the root of each row.}
attrs:
  epsilon:
    type: float
    default: 1e-6
    exclusive_minimum: 0
    aliases: [eps]
    doc: Keeps a row of zeros from dividing by zero.
independent: [B]
kernel: llm_ops_kernels.layers:rms_norm
arrays: torch
backends:
  triton: {kernel: "llm_ops_kernels.with_triton.rms_norm:rms_norm", arrays: torch, device: cuda}
  cpp: {native: kernels/rms_norm.h}
  numba: {kernel: "llm_ops_kernels.with_numba:rms_norm", when: x.dtype == 'float32'}
gradient:
  x, weight: lib.rms_norm_grad(grad(y), x, weight, rstd)
  bias: grad(y)
benchmarks:
  - {B: [2, 512], D: 4096, T: float32}
  - {B: [2, 512], D: 4096, T: bfloat16, bias: null}
examples:
  - doc: The mean square is 25, so each value is divided by 5.
    inputs: {x: [[1.0, 7.0]], weight: [10, 10], bias: [0, 1]}
    outputs: {y: [[2, 15]], rstd: [0.2]}
  - inputs: {x: [2.0, -2.0], weight: [1, 3]}
    attrs: {epsilon: 12}
    outputs: {y: [0.5, -1.5]}
