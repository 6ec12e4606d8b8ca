name: Enter
extends: _loop_edge
summary: Brings a tensor into a loop.
description: >-
  Each node that needs the output is in the loop, up to an `Exit`, and runs once in each
  iteration.
role: enter
attrs:
  frame_name:
    type: string
    doc: The loop's name, which all its `Enter` nodes share.
  is_constant:
    type: bool
    default: false
    doc: Whether every iteration gets the tensor. Otherwise it is dead after the first.
  parallel_iterations:
    type: int
    default: 10
    doc: Has no effect here, where iterations run one at a time.
kernel: opwright_kernels.graph.control_flow:enter
examples:
  - doc: Outside a graph it only passes the tensor on.
    inputs: {data: [1, 2]}
    attrs: {frame_name: loop}
    outputs: {output: [1, 2]}
