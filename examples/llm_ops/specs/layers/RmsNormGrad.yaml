name: RmsNormGrad
extends: _training_floats
private: true
summary: Computes the gradients of `RmsNorm` with respect to its rows and its weight.
inputs:
  dy: {dtype: T, shape: [B..., D], doc: The gradient of the normalised rows.}
  x: {dtype: T, shape: [B..., D], doc: The rows that were normalised.}
  weight: {dtype: T, shape: [D], doc: One factor for each column.}
  rstd: {dtype: float32, shape: [B...], doc: What `RmsNorm` saved.}
outputs:
  dx: {dtype: T, shape: [B..., D], layout: x, doc: The gradient of `x`.}
  dweight: {dtype: T, shape: [D], doc: The gradient of `weight`.}
independent: [B]
kernel: llm_ops_kernels.layers:rms_norm_grad
arrays: torch
backends:
  triton: {kernel: "llm_ops_kernels.with_triton.rms_norm:rms_norm_grad", arrays: torch, device: cuda}
benchmarks:
  - {B: [2, 512], D: 4096}
examples:
  - doc: The root is 4, so `dx` is `dy * weight / 4 - x / 64`.
    inputs: {dy: [1.0, 0.0], x: [2, -2], weight: [1, 3], rstd: 0.25}
    outputs: {dx: [0.21875, 0.03125], dweight: [0.5, 0]}
