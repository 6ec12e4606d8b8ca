name: Merge
summary: Passes on the first of its inputs that is live.
description: >-
  It joins the branches that a `Switch` opened, and is dead only if all its inputs are. In a
  direct call every input is live.
role: merge
inputs:
  inputs:
    dtype: T
    count: N
    doc: One tensor from each branch. Their shapes may differ.
outputs:
  output:
    dtype: T
    doc: The first live input.
  value_index:
    dtype: int32
    shape: []
    doc: Its place in `inputs`.
attrs:
  T:
    type: dtype
  N:
    type: int
    minimum: 1
kernel: opwright_kernels.graph.control_flow:merge
shape_function: opwright_kernels.graph.control_flow_shapes:merge
examples:
  - inputs: {inputs: [[1, 2], [3, 4, 5]]}
    outputs: {output: [1, 2], value_index: 0}
