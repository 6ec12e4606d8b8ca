name: AddInto
summary: Adds a list of tensors into another.
inputs:
  total: {dtype: float32, shape: [N], mutable: true}
  parts: {dtype: float32, count: L, shapes: "[total.shape] * L"}
attrs:
  L: {type: int, minimum: 1, maximum: 4}
kernel: frozen_ops_kernels.rules:add_into
examples:
  - inputs: {total: [1.0], parts: [[2.0], [3.0]]}
    outputs: {total: [6]}
