name: While
extends: StatelessWhile
summary: Applies a function again and again, for as long as a condition holds.
stateful: true
kernel: opwright_kernels.control_flow.functions:stateful_while
