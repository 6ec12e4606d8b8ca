name: SwiGluGrad
python_name: swiglu_grad
extends: _floats
private: true
summary: Computes the gradient of `SwiGlu`.
inputs:
  dy: {dtype: T, shape: [B..., D], doc: The gradient of the gated values.}
  x: {dtype: T, shape: [B..., 2*D], doc: "The gates, and then the values."}
outputs:
  dx: {dtype: T, shape: x.shape, layout: x, doc: The gradient of `x`.}
independent: [B]
kernel: llm_ops_kernels.layers:swiglu_grad
arrays: torch
backends:
  triton:
    kernel: llm_ops_kernels.with_triton.swiglu:swiglu_grad
    arrays: torch
    device: cuda
    when: x.dtype != 'float64'
benchmarks:
  - {B: [512], D: 5632}
examples:
  - doc: A gate of 0 lets nothing through, and has a slope of 0.5.
    inputs: {dy: [2.0], x: [0, 5]}
    outputs: {dx: [5, 0]}
