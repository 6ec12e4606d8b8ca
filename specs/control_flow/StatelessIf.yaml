name: StatelessIf
summary: Calls one of two functions without state, as a condition says.
description: Only a session can run this op, since functions belong to a graph.
inputs:
  cond:
    dtype: Tcond
    doc: A scalar is true unless it is zero, false or empty text. Any other tensor is true unless it is empty.
  input:
    dtype: Tin
    doc: The inputs of either function.
outputs:
  output:
    dtype: Tout
    doc: The results of the function that was called.
attrs:
  Tcond:
    type: dtype
  Tin:
    type: list(dtype)
    minimum: 0
  Tout:
    type: list(dtype)
    minimum: 0
    doc: The dtype of each result.
  then_branch:
    type: func
    doc: The function to call if `cond` is true.
  else_branch:
    type: func
    doc: The function to call otherwise.
  output_shapes:
    type: list(shape)
    default: []
    doc: A hint for TensorFlow's shape inference. It has no effect here.
kernel: opwright_kernels.control_flow.functions:if_
examples:
  - doc: A direct call has no graph in which to find the functions.
    inputs: {cond: true, input: [1.5]}
    attrs: {Tout: [float32], then_branch: double, else_branch: halve}
    raises: FailedPreconditionError
