name: TensorArrayScatterV3
summary: Writes a tensor's rows to given places in a tensor array.
inputs:
  handle:
    dtype: resource
    shape: []
    doc: The array.
  indices:
    dtype: int32
    shape: [N]
    doc: The items' places, in any order.
  value:
    dtype: T
    shape: [N, _...]
    doc: One item for each index.
  flow_in:
    dtype: float32
    shape: []
    doc: The flow of the op that must come first. Its value doesn't matter.
outputs:
  flow_out:
    dtype: float32
    shape: []
    doc: The flow for the ops that must come after this one.
attrs:
  T:
    type: dtype
stateful: true
kernel: opwright_kernels.lists.tensor_arrays:scatter
examples:
  - doc: The rows swap places.
    before:
      - op: TensorArrayV3
        inputs: {size: 2}
        attrs: {dtype: int32}
    inputs: {handle: {from: handle}, indices: [1, 0], value: [[1], [2]], flow_in: 0}
    after:
      - op: TensorArrayReadV3
        inputs: {handle: {from: handle}, index: 0, flow_in: 0}
        attrs: {dtype: int32}
        outputs: {value: [2]}
