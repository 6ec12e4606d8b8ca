name: StatelessWhile
summary: Applies a function without state again and again, for as long as a condition holds.
description: >-
  The loop's variables keep their dtypes, but may change shape. A session's timeout ends an
  endless loop. Only a session can run this op, since functions belong to a graph.
inputs:
  input:
    dtype: T
    doc: The first value of each variable.
outputs:
  output:
    dtype: T
    doc: The first values for which `cond` is false.
attrs:
  T:
    type: list(dtype)
    minimum: 0
  cond:
    type: func
    doc: Takes the variables and gives one tensor, which is read as `If` reads its condition.
  body:
    type: func
    doc: Takes the variables and gives their next values.
  output_shapes:
    type: list(shape)
    default: []
    doc: A hint for TensorFlow's shape inference. It has no effect here.
  parallel_iterations:
    type: int
    default: 10
    doc: Has no effect here, where iterations run one at a time.
kernel: opwright_kernels.control_flow.functions:while_
examples:
  - doc: A direct call has no graph in which to find the functions.
    inputs: {input: [1.5]}
    attrs: {cond: is_small, body: double}
    raises: FailedPreconditionError
