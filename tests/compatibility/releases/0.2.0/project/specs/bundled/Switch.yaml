name: Switch
summary: Sends a tensor to one of two outputs, as a predicate says.
description: >-
  In a graph the other output is *dead*: a session skips every node that needs it, through
  a slot or a control edge, up to a `Merge`. In a direct call the other output is `None`.
role: switch
inputs:
  data:
    dtype: T
    shape: [...]
    doc: The tensor to send on.
  pred:
    dtype: bool
    shape: []
    doc: Which output gets it.
outputs:
  output_false:
    dtype: T
    shape: [...]
    doc: "`data`, if `pred` is false."
  output_true:
    dtype: T
    shape: [...]
    doc: "`data`, if `pred` is true."
attrs:
  T:
    type: dtype
kernel: opwright_kernels.graph.control_flow:switch
examples:
  - inputs: {data: [1, 2], pred: true}
    outputs: {output_true: [1, 2]}
  - inputs: {data: [1, 2], pred: false}
    outputs: {output_false: [1, 2]}
