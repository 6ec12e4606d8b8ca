name: TensorArraySizeV3
summary: Counts the items of a tensor array, written or not.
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
  size:
    dtype: int32
    shape: []
    doc: The number of items.
stateful: true
kernel: opwright_kernels.lists.tensor_arrays:size
examples:
  - doc: It was made for two.
    before:
      - op: TensorArrayV3
        inputs: {size: 2}
        attrs: {dtype: int32}
    inputs: {handle: {from: handle}, flow_in: 0}
    outputs: {size: 2}
