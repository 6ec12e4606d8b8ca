name: TensorListSplit
summary: Makes a list of a tensor's parts along its first axis.
inputs:
  tensor:
    dtype: element_dtype
    shape: [_, _...]
    doc: The tensor to cut.
  element_shape:
    dtype: shape_type
    doc: The items' shape, with -1 for an unknown size. The scalar -1 leaves the rank unknown too.
  lengths:
    dtype: int64
    shape: [_]
    values: {minimum: 0}
    doc: Each item's first size. They must add up to that of the tensor.
outputs:
  output_handle:
    dtype: variant
    shape: []
    doc: The new list.
attrs:
  element_dtype:
    type: dtype
    doc: The items' dtype.
  shape_type:
    type: dtype
    choices: [int32, int64]
requires:
  - element_shape.rank <= 1
kernel: opwright_kernels.lists.tensor_lists:split
examples:
  - doc: Two parts of two values.
    inputs: {tensor: [1, 2, 3, 4], element_shape: [-1], lengths: [2, 2]}
    after:
      - op: TensorListStack
        inputs: {input_handle: {from: output_handle}, element_shape: -1}
        attrs: {element_dtype: int32}
        outputs: {tensor: [[1, 2], [3, 4]]}
