name: TensorArrayCloseV3
summary: Frees the items of a tensor array, which no op can use afterwards.
inputs:
  handle:
    dtype: resource
    shape: []
    doc: The array.
stateful: true
kernel: opwright_kernels.lists.tensor_arrays:close
examples:
  - doc: It gives nothing.
    before:
      - op: TensorArrayV3
        inputs: {size: 2}
        attrs: {dtype: int32}
    inputs: {handle: {from: handle}}
