name: TensorArrayReadV3
summary: Reads one item of a tensor array.
description: An unwritten item reads as zeros, if the array knows its shape.
inputs:
  handle:
    dtype: resource
    shape: []
    doc: The array.
  index:
    dtype: int32
    shape: []
    doc: The item's place, from 0.
  flow_in:
    dtype: float32
    shape: []
    doc: The flow of the op that must come first. Its value doesn't matter.
outputs:
  value:
    dtype: dtype
    doc: The item.
attrs:
  dtype:
    type: dtype
    doc: The items' dtype.
stateful: true
kernel: opwright_kernels.lists.tensor_arrays:read
examples:
  - doc: The second row.
    before:
      - op: TensorArrayV3
        inputs: {size: 2}
        attrs: {dtype: int32}
      - op: TensorArrayScatterV3
        inputs: {handle: {from: handle}, indices: [0, 1], value: [[1, 2], [3, 4]], flow_in: 0}
    inputs: {handle: {from: handle}, index: 1, flow_in: 0}
    attrs: {dtype: int32}
    outputs: {value: [3, 4]}
