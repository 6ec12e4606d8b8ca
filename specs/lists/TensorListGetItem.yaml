name: TensorListGetItem
summary: Reads one item of a list.
description: An unset item reads as zeros, if the list or `element_shape` tells its shape.
inputs:
  input_handle:
    dtype: variant
    shape: []
    doc: The list, which is left as it is.
  index:
    dtype: int32
    shape: []
    doc: The item's place, from 0.
  element_shape:
    dtype: Tshape
    doc: The items' shape, with -1 for an unknown size. The scalar -1 leaves the rank unknown too.
outputs:
  item:
    dtype: element_dtype
    doc: The item.
attrs:
  element_dtype:
    type: dtype
    doc: The items' dtype.
  Tshape:
    type: dtype
    choices: [int32, int64]
    default: int32
requires:
  - element_shape.rank <= 1
kernel: opwright_kernels.lists.tensor_lists:get_item
examples:
  - doc: The second row.
    before:
      - op: TensorListFromTensor
        inputs: {tensor: [[1, 2], [3, 4]], element_shape: [2]}
    inputs: {input_handle: {from: output_handle}, index: 1, element_shape: -1}
    attrs: {element_dtype: int32}
    outputs: {item: [3, 4]}
