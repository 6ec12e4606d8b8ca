name: TensorArrayGatherV3
summary: Stacks some items of a tensor array.
inputs:
  handle:
    dtype: resource
    shape: []
    doc: The array.
  indices:
    dtype: int32
    shape: [_]
    doc: The items' places, in any order.
  flow_in:
    dtype: float32
    shape: []
    doc: The flow of the op that must come first. Its value doesn't matter.
outputs:
  value:
    dtype: dtype
    doc: One row for each index.
attrs:
  dtype:
    type: dtype
    doc: The items' dtype.
  element_shape:
    type: shape
    default: null
    doc: The items' shape, as far as it is known. With no indices, this or the array must know all of it.
stateful: true
kernel: opwright_kernels.lists.tensor_arrays:gather
examples:
  - doc: The rows in reverse.
    before:
      - op: TensorArrayV3
        inputs: {size: 2}
        attrs: {dtype: int32}
      - op: TensorArrayScatterV3
        inputs: {handle: {from: handle}, indices: [0, 1], value: [[1, 2], [3, 4]], flow_in: 0}
    inputs: {handle: {from: handle}, indices: [1, 0], flow_in: 0}
    attrs: {dtype: int32}
    outputs: {value: [[3, 4], [1, 2]]}
