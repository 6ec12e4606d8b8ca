name: EmptyTensorList
summary: Makes a list without items.
description: >-
  A list is a `variant` scalar that holds tensors of one dtype. It never changes: each op that
  edits one gives a new list, in a time that hardly grows with the length.
inputs:
  element_shape:
    dtype: shape_type
    doc: The items' shape, with -1 for an unknown size. The scalar -1 leaves the rank unknown too.
  max_num_elements:
    dtype: int32
    shape: []
    doc: The length past which `TensorListPushBack` fails, or -1 for none.
outputs:
  handle:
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
kernel: opwright_kernels.lists.tensor_lists:empty
examples:
  - doc: The shape is known, so even no items can be stacked.
    inputs: {element_shape: [2], max_num_elements: -1}
    attrs: {element_dtype: int32}
    after:
      - op: TensorListStack
        inputs: {input_handle: {from: handle}, element_shape: -1}
        attrs: {element_dtype: int32}
        outputs: {tensor: {dtype: int32, value: [], shape: [0, 2]}}
