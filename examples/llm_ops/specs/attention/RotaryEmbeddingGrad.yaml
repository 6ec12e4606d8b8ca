name: RotaryEmbeddingGrad
extends: RotaryEmbedding
private: true
summary: Computes the gradient of `RotaryEmbedding`.
description: It turns each pair back. Autograd may use a gradient again, so this op doesn't work in place.
inputs:
  x: {mutable: false, doc: The gradient of the turned values.}
outputs:
  dx: {dtype: T, shape: x.shape, layout: x, doc: The gradient of the values before the turn.}
kernel: llm_ops_kernels.rotary:rotary_embedding_grad
backends:
  triton:
    kernel: llm_ops_kernels.with_triton.rotary:rotary_embedding_grad
    arrays: torch
    device: cuda
    when: x.dtype != 'float64'
gradient: null
examples:
  - doc: A quarter turn back.
    inputs: {x: [[-2.0, 1.0]], cos: [[1], [0]], sin: [[0], [1]], positions: [1]}
    outputs: {dx: [[1, 2]]}
