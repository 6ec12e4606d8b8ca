name: StatelessCase
summary: Calls one of several functions without state, chosen by number.
description: Only a session can run this op, since functions belong to a graph.
inputs:
  branch_index:
    dtype: int32
    shape: []
    doc: Which of `branches` to call. Any number outside the list calls the last.
  input:
    dtype: Tin
    doc: The inputs of each function.
outputs:
  output:
    dtype: Tout
    doc: The results of the function that was called.
attrs:
  Tin:
    type: list(dtype)
    minimum: 0
  Tout:
    type: list(dtype)
    minimum: 0
    doc: The dtype of each result.
  branches:
    type: list(func)
    minimum: 1
    doc: The functions to choose from.
  output_shapes:
    type: list(shape)
    default: []
    doc: A hint for TensorFlow's shape inference. It has no effect here.
kernel: opwright_kernels.control_flow.functions:case
examples:
  - doc: A direct call has no graph in which to find the functions.
    inputs: {branch_index: 1, input: [1.5]}
    attrs: {Tout: [float32], branches: [double, halve]}
    raises: FailedPreconditionError
