name: TensorListScatterV2
summary: Makes a list that has a tensor's rows in given places.
inputs:
  tensor:
    dtype: element_dtype
    shape: [N, _...]
    doc: One item for each index.
  indices:
    dtype: int32
    shape: [N]
    values: {minimum: 0}
    doc: The place of each row. Where one repeats, the last row wins.
  element_shape:
    dtype: shape_type
    doc: The items' shape, with -1 for an unknown size. The scalar -1 leaves the rank unknown too.
  num_elements:
    dtype: int32
    shape: []
    values: {minimum: -1}
    doc: The list's least length, or -1. It is always long enough for `indices`.
outputs:
  output_handle:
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
kernel: opwright_kernels.lists.tensor_lists:scatter
examples:
  - doc: The item between the two is unset.
    inputs: {tensor: [[1], [2]], indices: [2, 0], element_shape: [1], num_elements: -1}
    after:
      - op: TensorListStack
        inputs: {input_handle: {from: output_handle}, element_shape: -1}
        attrs: {element_dtype: int32}
        outputs: {tensor: [[2], [0], [1]]}
