name: Placeholder
summary: Stands for a tensor that each run must feed.
description: >-
  A run that needs the placeholder and does not feed it raises `InvalidArgumentError`, and so
  does a direct call.
role: placeholder
outputs:
  output:
    dtype: dtype
    shape: shape
    doc: The tensor that was fed.
attrs:
  dtype:
    type: dtype
    doc: The dtype that a feed must have.
  shape:
    type: shape
    default: null
    doc: The shape that a feed must have, as far as it is known.
kernel: opwright_kernels.graph.control_flow:placeholder
