inputs:
  data:
    dtype: T
    shape: [...]
    doc: Any tensor.
outputs:
  output:
    dtype: T
    shape: [...]
    doc: The same values.
attrs:
  T:
    type: dtype
kernel: opwright_kernels.graph.control_flow:identity
examples:
  - doc: Outside a graph it only passes the tensor on.
    inputs: {data: [1, 2]}
    outputs: {output: [1, 2]}
