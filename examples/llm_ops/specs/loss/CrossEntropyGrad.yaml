name: CrossEntropyGrad
extends: _training_floats
private: true
summary: Computes the gradient of `CrossEntropy`.
description: Plain arithmetic in the formula would do too, but would make a float32 copy of 16-bit logits.
inputs:
  dloss: {dtype: float32, shape: [B...], doc: The gradient of each token's loss.}
  slopes: {dtype: T, shape: [B..., V], doc: What `CrossEntropy` left in its logits.}
outputs:
  dlogits: {dtype: T, shape: [B..., V], layout: slopes, doc: The gradient of the logits.}
independent: [B]
kernel: llm_ops_kernels.loss:cross_entropy_grad
arrays: torch
backends:
  triton: {kernel: "llm_ops_kernels.with_triton.loss:cross_entropy_grad", arrays: torch, device: cuda}
benchmarks:
  - {B: [128], V: 32000}
examples:
  - inputs: {dloss: [4.0], slopes: [[0.5, -0.5]]}
    outputs: {dlogits: [[2, -2]]}
