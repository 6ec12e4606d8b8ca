name: TensorListPopBack
summary: Parts a list into its last item and the rest.
inputs:
  input_handle:
    dtype: variant
    shape: []
    doc: The list, which is left as it is.
  element_shape:
    dtype: int32
    doc: The items' shape, with -1 for an unknown size. The scalar -1 leaves the rank unknown too.
outputs:
  output_handle:
    dtype: variant
    shape: []
    doc: The list without its last item.
  tensor:
    dtype: element_dtype
    doc: The last item, or zeros if it is unset.
attrs:
  element_dtype:
    type: dtype
    doc: The items' dtype.
requires:
  - element_shape.rank <= 1
kernel: opwright_kernels.lists.tensor_lists:pop_back
examples:
  - doc: One row is left.
    before:
      - op: TensorListFromTensor
        inputs: {tensor: [[1, 2], [3, 4]], element_shape: [2]}
    inputs: {input_handle: {from: output_handle}, element_shape: -1}
    attrs: {element_dtype: int32}
    outputs: {tensor: [3, 4]}
    after:
      - op: TensorListStack
        inputs: {input_handle: {from: output_handle}, element_shape: -1}
        attrs: {element_dtype: int32}
        outputs: {tensor: [[1, 2]]}
