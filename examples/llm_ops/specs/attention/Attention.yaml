name: Attention
extends: _floats
summary: Scaled dot-product attention, in which groups of heads share their keys and values.
description: |
  Computes `softmax(scale * q @ k.T) @ v` for each head. Head `h` uses the keys and values of head `h // group`. A query
  that may see no key gives zeros.
inputs:
  q: {dtype: T, shape: [B..., H, S, D], doc: The queries.}
  k: {dtype: T, shape: [B..., G, L, D], doc: The keys.}
  v: {dtype: T, shape: [B..., G, L, E], doc: The values.}
  mask:
    dtype: bool
    optional: true
    broadcasts_to: [B..., H, S, L]
    doc: True where a query may see a key.
outputs:
  y: {dtype: T, shape: [B..., H, S, E], doc: The weighted means of the values.}
  weights:
    dtype: T
    shape: [B..., G, group, S, L]
    optional: true
    when: return_weights
    doc: How much each query took from each key.
attrs:
  scale:
    type: float
    optional: true
    doc: The factor on the scores. By default it is `1 / sqrt(D)`.
  causal:
    type: bool
    default: false
    doc: Whether query `i` sees only the keys up to `i`.
  return_weights: {type: bool, default: false, doc: Whether to return the weights too.}
let:
  group: H // G
requires:
  - G > 0
  - {that: H % G == 0, else: the heads must be a multiple of the key heads}
autocast: lower
kernel: llm_ops_kernels.attention:attention
gradient:
  q, k, v: lib.attention_grad(q, k, v, mask, grad(y), grad(weights), scale=scale, causal=causal)
benchmarks:
  - {B: [1], H: 16, G: 4, S: 256, L: 256, D: 64, E: 64, causal: true, mask: null}
examples:
  - doc: The keys are equal, so each query takes the mean of the values that it may see.
    inputs: {q: [[[1.0], [1.0]]], k: [[[1], [1]]], v: [[[2], [4]]]}
    attrs: {causal: true, return_weights: true}
    outputs: {y: [[[2], [3]]], weights: [[[[1, 0], [0.5, 0.5]]]]}
  - doc: Two heads share one key head. The scores are 0 and 1 in the first, and the second sees one key.
    inputs:
      q: [[[1.0]], [[1.0]]]
      k: [[[0], [1]]]
      v: [[[0], [1]]]
      mask: [[[true, true]], [[false, true]]]
    outputs: {y: [[[0.7310586]], [[1]]], weights: null}
