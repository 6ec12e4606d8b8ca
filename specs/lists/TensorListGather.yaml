name: TensorListGather
summary: Stacks some of a list's items.
description: The items must have one shape. Unset ones count as zeros.
inputs:
  input_handle:
    dtype: variant
    shape: []
    doc: The list, which is left as it is.
  indices:
    dtype: int32
    shape: [_]
    doc: The items' places, in any order.
  element_shape:
    dtype: int32
    doc: The items' shape, with -1 for an unknown size. The scalar -1 leaves the rank unknown too.
outputs:
  values:
    dtype: element_dtype
    doc: One row for each index.
attrs:
  element_dtype:
    type: dtype
    doc: The items' dtype.
requires:
  - element_shape.rank <= 1
kernel: opwright_kernels.lists.tensor_lists:gather
examples:
  - doc: An item may be taken twice.
    before:
      - op: TensorListFromTensor
        inputs: {tensor: [[1, 2], [3, 4]], element_shape: [2]}
    inputs: {input_handle: {from: output_handle}, indices: [1, 0, 1], element_shape: -1}
    attrs: {element_dtype: int32}
    outputs: {values: [[3, 4], [1, 2], [3, 4]]}
