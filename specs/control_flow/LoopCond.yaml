name: LoopCond
summary: Marks the predicate that tells a loop's switches whether to go on.
inputs:
  input:
    dtype: bool
    shape: []
    doc: True for another iteration.
outputs:
  output:
    dtype: bool
    shape: []
    doc: The same value.
kernel: opwright_kernels.graph.control_flow:identity
examples:
  - inputs: {input: true}
    outputs: {output: true}
