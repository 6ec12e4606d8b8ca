name: TensorListPushBack
summary: Gives a list with one more item at its end.
inputs:
  input_handle:
    dtype: variant
    shape: []
    doc: The list, which is left as it is.
  tensor:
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
kernel: opwright_kernels.lists.tensor_lists:push_back
examples:
  - doc: A third row is added.
    before:
      - op: TensorListFromTensor
        inputs: {tensor: [[1, 2], [3, 4]], element_shape: [2]}
    inputs: {input_handle: {from: output_handle}, tensor: [5, 6]}
    after:
      - op: TensorListStack
        inputs: {input_handle: {from: output_handle}, element_shape: -1}
        attrs: {element_dtype: int32}
        outputs: {tensor: [[1, 2], [3, 4], [5, 6]]}
