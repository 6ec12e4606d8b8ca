name: AttentionGrad
extends: Attention
private: true
summary: Computes the gradients of `Attention`.
description: It computes the weights again, so that they need not be kept.
inputs:
  dy: {dtype: T, shape: [B..., H, S, E], doc: The gradient of the weighted means.}
  dweights:
    dtype: T
    shape: [B..., G, group, S, L]
    optional: true
    doc: "The gradient of the weights, if those were returned."
outputs:
  y: null
  weights: null
  dq: {dtype: T, shape: q.shape, doc: The gradient of the queries.}
  dk: {dtype: T, shape: k.shape, doc: The gradient of the keys.}
  dv: {dtype: T, shape: v.shape, doc: The gradient of the values.}
attrs:
  return_weights: null
kernel: llm_ops_kernels.attention:attention_grad
gradient: null
examples:
  - doc: Each key has a weight of 0.5, and the values lie 1 below and 1 above their mean.
    inputs: {q: [[[2.0]]], k: [[[1], [1]]], v: [[[2], [4]]], dy: [[[1]]]}
    outputs: {dq: [[[0]]], dk: [[[-1], [1]]], dv: [[[0.5], [0.5]]]}
