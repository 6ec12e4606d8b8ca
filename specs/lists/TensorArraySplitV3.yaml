name: TensorArraySplitV3
summary: Fills a tensor array with a tensor's parts along its first axis.
inputs:
  handle:
    dtype: resource
    shape: []
    doc: The array.
  value:
    dtype: T
    shape: [_, _...]
    doc: The tensor to cut, into as many parts as the array has items.
  lengths:
    dtype: int64
    shape: [_]
    values: {minimum: 0}
    doc: Each item's first size. They must add up to that of the tensor.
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
kernel: opwright_kernels.lists.tensor_arrays:split
examples:
  - doc: The parts may differ in length.
    before:
      - op: TensorArrayV3
        inputs: {size: 2}
        attrs: {dtype: int32}
    inputs: {handle: {from: handle}, value: [1, 2, 3], lengths: [1, 2], flow_in: 0}
    after:
      - op: TensorArrayReadV3
        inputs: {handle: {from: handle}, index: 1, flow_in: 0}
        attrs: {dtype: int32}
        outputs: {value: [2, 3]}
