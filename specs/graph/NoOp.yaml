name: NoOp
summary: Does nothing.
description: In a graph it groups its control inputs, so that one fetch runs them all.
kernel: opwright_kernels.graph.control_flow:no_op
examples:
  - doc: It takes nothing and gives nothing.
