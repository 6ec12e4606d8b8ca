name: TensorListReserve
summary: Makes a list of unset items, which read as zeros.
description: >-
  A list is a `variant` scalar that holds tensors of one dtype. It never changes: each op that
  edits one gives a new list, in a time that hardly grows with the length.
inputs:
  element_shape:
    dtype: shape_type
    doc: The items' shape, with -1 for an unknown size. The scalar -1 leaves the rank unknown too.
  num_elements:
    dtype: int32
    shape: []
    values: {minimum: 0}
    doc: The list's length.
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
kernel: opwright_kernels.lists.tensor_lists:reserve
examples:
  - doc: Three items of one value each.
    inputs: {element_shape: [1], num_elements: 3}
    attrs: {element_dtype: int32}
    after:
      - op: TensorListStack
        inputs: {input_handle: {from: handle}, element_shape: -1}
        attrs: {element_dtype: int32}
        outputs: {tensor: [[0], [0], [0]]}
