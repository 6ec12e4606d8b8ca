name: TensorArrayConcatV3
summary: Joins the items of a tensor array along their first axis.
inputs:
  handle:
    dtype: resource
    shape: []
    doc: The array.
  flow_in:
    dtype: float32
    shape: []
    doc: The flow of the op that must come first. Its value doesn't matter.
outputs:
  value:
    dtype: dtype
    doc: The items, end to end.
  lengths:
    dtype: int64
    shape: [N]
    doc: Each item's first size.
attrs:
  dtype:
    type: dtype
    doc: The items' dtype.
  element_shape_except0:
    type: shape
    default: null
    doc: The items' other sizes, as far as they are known. An empty array needs them all.
dynamic:
  N: {}
stateful: true
kernel: opwright_kernels.lists.tensor_arrays:concat
examples:
  - doc: Two vectors become one.
    before:
      - op: TensorArrayV3
        inputs: {size: 2}
        attrs: {dtype: int32}
      - op: TensorArrayScatterV3
        inputs: {handle: {from: handle}, indices: [0, 1], value: [[1, 2], [3, 4]], flow_in: 0}
    inputs: {handle: {from: handle}, flow_in: 0}
    attrs: {dtype: int32}
    outputs: {value: [1, 2, 3, 4], lengths: [2, 2]}
