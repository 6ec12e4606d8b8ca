name: PlaceholderWithDefault
summary: Stands for a tensor that a run may feed, and otherwise passes on its input.
role: placeholder
inputs:
  input:
    dtype: dtype
    shape: shape
    doc: The value to use when nothing is fed.
outputs:
  output:
    dtype: dtype
    shape: shape
    doc: The tensor that was fed, or else `input`.
attrs:
  dtype:
    type: dtype
  shape:
    type: shape
    doc: The shape that `input` and any feed must have, as far as it is known.
kernel: opwright_kernels.graph.control_flow:placeholder_with_default
examples:
  - inputs: {input: [1.5, 2.5]}
    attrs: {shape: [null]}
    outputs: {output: [1.5, 2.5]}
