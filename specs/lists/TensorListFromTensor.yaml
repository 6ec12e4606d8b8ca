name: TensorListFromTensor
summary: Makes a list of a tensor's rows.
description: >-
  A list is a `variant` scalar that holds tensors of one dtype. It never changes: each op that
  edits one gives a new list, in a time that hardly grows with the length.
inputs:
  tensor:
    dtype: element_dtype
    shape: [_, _...]
    doc: One item for each index of the first axis.
  element_shape:
    dtype: shape_type
    doc: The items' shape, with -1 for an unknown size. The scalar -1 leaves the rank unknown too.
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
kernel: opwright_kernels.lists.tensor_lists:from_tensor
examples:
  - doc: Stacking undoes it.
    inputs: {tensor: [[1, 2], [3, 4]], element_shape: [2]}
    after:
      - op: TensorListStack
        inputs: {input_handle: {from: output_handle}, element_shape: -1}
        attrs: {element_dtype: int32}
        outputs: {tensor: [[1, 2], [3, 4]]}
