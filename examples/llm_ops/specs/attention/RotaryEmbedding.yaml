name: RotaryEmbedding
extends: _floats
summary: Turns pairs of values by an angle that depends on their position, in place.
description: |
  A pair `(a, b)` becomes `(a * cos - b * sin, b * cos + a * sin)`.
inputs:
  x: {dtype: T, shape: [B..., S, 2*D], mutable: true, doc: The queries or keys.}
  cos: {dtype: T, shape: [P, D], doc: The cosine for each position and pair.}
  sin: {dtype: T, shape: [P, D], doc: The sine for each position and pair.}
  positions:
    dtype: int64
    shape: [S]
    optional: true
    values: {minimum: 0, maximum: P - 1}
    doc: The position of each token. By default they count from 0.
attrs:
  interleaved:
    type: bool
    default: false
    doc: Whether neighbours make a pair. If not, a pair has one value from each half.
requires:
  - that: positions is not None or S <= P
    else: cos and sin need a row for each token
independent: [B]
kernel: llm_ops_kernels.rotary:rotary_embedding
arrays: torch
backends:
  triton:
    kernel: llm_ops_kernels.with_triton.rotary:rotary_embedding
    arrays: torch
    device: cuda
    when: x.dtype != 'float64'
gradient:
  x: lib.rotary_embedding_grad(grad(x), cos, sin, positions, interleaved=interleaved)
benchmarks:
  - {B: [32], S: 512, D: 64, P: 4096}
examples:
  - doc: A quarter turn.
    inputs: {x: [[1.0, 2.0]], cos: [[1], [0]], sin: [[0], [1]], positions: [1]}
    outputs: {x: [[-2, 1]]}
  - doc: There is no position 1.
    inputs: {x: [[1.0, 2.0]], cos: [[1]], sin: [[0]], positions: [1]}
    raises: InvalidArgumentError
