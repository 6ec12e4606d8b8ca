name: TensorListConcatV2
summary: Joins a list's items along their first axis.
description: The items must agree in their other sizes. Unset ones count as zeros.
inputs:
  input_handle:
    dtype: variant
    shape: []
    doc: The list, which is left as it is.
  element_shape:
    dtype: shape_type
    doc: The items' shape, with -1 for an unknown size. The scalar -1 leaves the rank unknown too.
  leading_dims:
    dtype: int64
    shape: [_]
    doc: Each item's first size, for unset items whose shape doesn't tell it. It may be empty.
outputs:
  tensor:
    dtype: element_dtype
    doc: The items, end to end.
  lengths:
    dtype: int64
    shape: [N]
    doc: Each item's first size.
attrs:
  element_dtype:
    type: dtype
    doc: The items' dtype.
  shape_type:
    type: dtype
    choices: [int32, int64]
dynamic:
  N: {}
requires:
  - element_shape.rank <= 1
kernel: opwright_kernels.lists.tensor_lists:concat
examples:
  - doc: Two vectors become one.
    before:
      - op: TensorListFromTensor
        inputs: {tensor: [[1, 2], [3, 4]], element_shape: [2]}
    inputs: {input_handle: {from: output_handle}, element_shape: -1, leading_dims: []}
    attrs: {element_dtype: int32}
    outputs: {tensor: [1, 2, 3, 4], lengths: [2, 2]}
