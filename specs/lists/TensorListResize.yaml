name: TensorListResize
summary: Gives a list that is cut short, or lengthened with unset items.
inputs:
  input_handle:
    dtype: variant
    shape: []
    doc: The list, which is left as it is.
  size:
    dtype: int32
    shape: []
    values: {minimum: 0}
    doc: The new length.
outputs:
  output_handle:
    dtype: variant
    shape: []
    doc: The new list.
kernel: opwright_kernels.lists.tensor_lists:resize
examples:
  - doc: The new item reads as zeros.
    before:
      - op: TensorListFromTensor
        inputs: {tensor: [[1, 2], [3, 4]], element_shape: [2]}
    inputs: {input_handle: {from: output_handle}, size: 3}
    after:
      - op: TensorListStack
        inputs: {input_handle: {from: output_handle}, element_shape: -1}
        attrs: {element_dtype: int32}
        outputs: {tensor: [[1, 2], [3, 4], [0, 0]]}
