name: IdentityN
summary: Passes several tensors on unchanged.
description: In a graph, a run that needs one of the outputs computes all the inputs.
inputs:
  input:
    dtype: T
    doc: Tensors of any dtypes and shapes.
outputs:
  output:
    dtype: T
    doc: The same tensors, in order.
attrs:
  T:
    type: list(dtype)
    minimum: 1
kernel: opwright_kernels.graph.control_flow:identity_n
shape_function: opwright_kernels.graph.control_flow_shapes:identity_n
examples:
  - inputs: {input: [[1, 2], 0.5]}
    outputs: {output: [[1, 2], 0.5]}
