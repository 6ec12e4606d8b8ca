name: BatchMatMulV2
extends: BatchMatMul
summary: Multiplies each pair of matrices in two batches that broadcast.
description: >-
  `output[..., i, j] = Σₖ x[..., i, k] * y[..., k, j]`, after any adjoints. The axes before
  the last two broadcast. 16-bit floats are multiplied and summed in float32.
inputs:
  x:
    shape:
      by: adj_x
      cases:
        false: [..., M, K]
        true: [..., K, M]
  y:
    shape:
      by: adj_y
      cases:
        false: [..., K, N]
        true: [..., N, K]
outputs:
  output:
    shape: [..., M, N]
attrs:
  T:
    choices: [floats, int16, int32, int64, uints, complexes]
examples:
  - doc: One matrix multiplies the whole batch.
    inputs: {x: [[[1, 2]], [[3, 4]]], y: [[5], [6]]}
    outputs: {output: [[[17]], [[39]]]}
