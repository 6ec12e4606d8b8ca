name: Const
summary: Gives a fixed tensor.
description: >-
  In a graph, shape inference and passes know the value. The node keeps its own read-only
  copy, so changing the array afterwards has no effect.
role: constant
outputs:
  output:
    dtype: dtype
    shape: value.shape
    doc: The tensor.
attrs:
  value:
    type: tensor
    dtype: dtype
    doc: The tensor to give. Python numbers adopt `dtype`, and an array must have it already.
  dtype:
    type: dtype
    doc: The tensor's dtype.
kernel: opwright_kernels.graph.control_flow:const
examples:
  - attrs: {value: [[1, 2, 3]], dtype: int64}
    outputs: {output: [[1, 2, 3]]}
