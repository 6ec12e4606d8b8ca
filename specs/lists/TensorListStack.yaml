name: TensorListStack
summary: Joins a list's items along a new first axis.
description: The items must have one shape. Unset ones count as zeros.
inputs:
  input_handle:
    dtype: variant
    shape: []
    doc: The list, which is left as it is.
  element_shape:
    dtype: int32
    doc: The items' shape, with -1 for an unknown size. The scalar -1 leaves the rank unknown too.
outputs:
  tensor:
    dtype: element_dtype
    doc: One row for each item.
attrs:
  element_dtype:
    type: dtype
    doc: The items' dtype.
  num_elements:
    type: int
    default: -1
    doc: The length that the list must have, or -1 for any.
requires:
  - element_shape.rank <= 1
kernel: opwright_kernels.lists.tensor_lists:stack
examples:
  - doc: The rows come back.
    before:
      - op: TensorListFromTensor
        inputs: {tensor: [[1, 2], [3, 4]], element_shape: [2]}
    inputs: {input_handle: {from: output_handle}, element_shape: [-1]}
    attrs: {element_dtype: int32}
    outputs: {tensor: [[1, 2], [3, 4]]}
