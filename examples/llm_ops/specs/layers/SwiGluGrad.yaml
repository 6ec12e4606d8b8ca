name: SwiGluGrad
python_name: swiglu_grad
extends: _floats
summary: Computes the gradient of `SwiGlu`.
inputs:
  dy: {dtype: T, shape: [B..., D], doc: The gradient of the gated values.}
  x: {dtype: T, shape: [B..., 2*D], doc: "The gates, and then the values."}
outputs:
  dx: {dtype: T, shape: x.shape, doc: The gradient of `x`.}
kernel: llm_ops_kernels.layers:swiglu_grad
examples:
  - doc: A gate of 0 lets nothing through, and has a slope of 0.5.
    inputs: {dy: [2.0], x: [0, 5]}
    outputs: {dx: [5, 0]}
