name: If
extends: StatelessIf
summary: Calls one of two functions, as a condition says.
stateful: true
kernel: opwright_kernels.control_flow.functions:stateful_if
