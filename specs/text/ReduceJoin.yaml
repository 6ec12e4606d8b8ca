name: ReduceJoin
summary: Joins the texts along some axes.
inputs:
  inputs:
    dtype: string
    doc: The texts.
  reduction_indices:
    dtype: int32
    doc: >-
      The axis or axes to join along, each once, in the order in which they are joined. A
      negative one counts from the end, and an empty list joins nothing.
outputs:
  output:
    dtype: string
    shape:
      by: keep_dims
      cases:
        false: remove(inputs.shape, axes)
        true: "[1 if i in axes else n for i, n in enumerate(inputs.shape)]"
    doc: One text for each position along the other axes.
attrs:
  keep_dims:
    type: bool
    default: false
    doc: Whether the joined axes stay, with size 1.
  separator:
    type: string
    default: ""
    doc: What to put between two texts.
let:
  axes: normalize_axis(reduction_indices.flat, inputs.rank)
  exists: "[-inputs.rank <= a < inputs.rank for a in reduction_indices.flat]"
  # The first faulty axis decides the error, so only those before a missing one can repeat.
  leading: "[a % inputs.rank for i, a in enumerate(reduction_indices.flat) if all(exists[:i + 1])]"
requires:
  - that: all(a not in leading[:i] for i, a in enumerate(leading))
    else: reduction_indices must not repeat an axis
  - that: all(exists)
    else: each of reduction_indices must be an axis of inputs
    raises: OutOfRangeError
kernel: opwright_kernels.text.strings:reduce_join
examples:
  - inputs: {inputs: [[to, be], [or, not]], reduction_indices: -1}
    attrs: {separator: " "}
    outputs: {output: [to be, or not]}
  - doc: The columns are joined first.
    inputs: {inputs: [[to, be], [or, not]], reduction_indices: [0, 1]}
    attrs: {separator: " "}
    outputs: {output: to or be not}
