name: RmsNormGrad
extends: _floats
summary: Computes the gradients of `RmsNorm` with respect to its rows and its weight.
inputs:
  dy: {dtype: T, shape: [B..., D], doc: The gradient of the normalised rows.}
  x: {dtype: T, shape: [B..., D], doc: The rows that were normalised.}
  weight: {dtype: T, shape: [D], doc: One factor for each column.}
outputs:
  dx: {dtype: T, shape: [B..., D], doc: The gradient of `x`.}
  dweight: {dtype: T, shape: [D], doc: The gradient of `weight`.}
attrs:
  epsilon: {type: float, default: 1e-6, exclusive_minimum: 0, doc: As in `RmsNorm`.}
kernel: llm_ops_kernels.layers:rms_norm_grad
examples:
  - doc: The root is 4, so `dx` is `dy * weight / 4 - x / 64`.
    inputs: {dy: [1.0, 0.0], x: [2, -2], weight: [1, 3]}
    attrs: {epsilon: 12}
    outputs: {dx: [0.21875, 0.03125], dweight: [0.5, 0]}
