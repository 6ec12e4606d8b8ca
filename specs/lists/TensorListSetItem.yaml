name: TensorListSetItem
summary: Gives a list in which one item is replaced.
inputs:
  input_handle:
    dtype: variant
    shape: []
    doc: The list, which is left as it is.
  index:
    dtype: int32
    shape: []
    doc: The item's place, from 0.
  item:
    dtype: element_dtype
    doc: The new item, which must fit the list's shape.
outputs:
  output_handle:
    dtype: variant
    shape: []
    doc: The new list.
attrs:
  element_dtype:
    type: dtype
    doc: The items' dtype.
  resize_if_index_out_of_bounds:
    type: bool
    default: false
    doc: Whether an index past the end lengthens the list, instead of being refused.
kernel: opwright_kernels.lists.tensor_lists:set_item
examples:
  - doc: The first row is replaced.
    before:
      - op: TensorListFromTensor
        inputs: {tensor: [[1, 2], [3, 4]], element_shape: [2]}
    inputs: {input_handle: {from: output_handle}, index: 0, item: [7, 8]}
    after:
      - op: TensorListStack
        inputs: {input_handle: {from: output_handle}, element_shape: -1}
        attrs: {element_dtype: int32}
        outputs: {tensor: [[7, 8], [3, 4]]}
