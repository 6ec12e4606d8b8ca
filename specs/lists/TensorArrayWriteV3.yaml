name: TensorArrayWriteV3
summary: Writes one item of a tensor array.
inputs:
  handle:
    dtype: resource
    shape: []
    doc: The array.
  index:
    dtype: int32
    shape: []
    doc: The item's place, from 0.
  value:
    dtype: T
    doc: The item, which must fit the array's dtype and shape.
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
kernel: opwright_kernels.lists.tensor_arrays:write
examples:
  - doc: What is written can be read.
    before:
      - op: TensorArrayV3
        inputs: {size: 2}
        attrs: {dtype: int32}
    inputs: {handle: {from: handle}, index: 1, value: [5], flow_in: 0}
    after:
      - op: TensorArrayReadV3
        inputs: {handle: {from: handle}, index: 1, flow_in: 0}
        attrs: {dtype: int32}
        outputs: {value: [5]}
