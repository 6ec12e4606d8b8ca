name: PartitionedCall
summary: Calls a function of the graph that has no state.
description: >-
  `opwright_models.optimize` replaces the node with the function's own nodes. Only a session
  can run this op, since functions belong to a graph.
inputs:
  args:
    dtype: Tin
    doc: The function's inputs.
outputs:
  output:
    dtype: Tout
    doc: The function's results.
attrs:
  Tin:
    type: list(dtype)
    minimum: 0
  Tout:
    type: list(dtype)
    minimum: 0
    doc: The dtype of each result.
  f:
    type: func
    doc: The function.
  config:
    type: string
    default: ""
    doc: Has no effect here.
  config_proto:
    type: string
    default: ""
    doc: Has no effect here.
  executor_type:
    type: string
    default: ""
    doc: Has no effect here.
kernel: opwright_kernels.control_flow.functions:call
examples:
  - doc: A direct call has no graph in which to find the function.
    inputs: {args: [1.5]}
    attrs: {Tout: [float32], f: double}
    raises: FailedPreconditionError
