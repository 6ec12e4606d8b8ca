name: Assert
summary: Fails unless a condition holds.
description: The error is an `InvalidArgumentError` that shows `data`.
stateful: true
inputs:
  condition:
    dtype: bool
    shape: []
    doc: What must be true.
  data:
    dtype: T
    doc: The tensors to show in the error.
attrs:
  T:
    type: list(dtype)
    minimum: 1
  summarize:
    type: int
    default: 3
    doc: How many elements of each tensor to show. A negative number shows all.
kernel: opwright_kernels.control_flow.checks:assert_
examples:
  - inputs: {condition: true, data: [never shown]}
  - inputs: {condition: false, data: [too large, [7, 8]]}
    raises: InvalidArgumentError
