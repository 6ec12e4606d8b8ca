name: Case
extends: StatelessCase
summary: Calls one of several functions, chosen by number.
stateful: true
kernel: opwright_kernels.control_flow.functions:stateful_case
