name: TensorListScatterIntoExistingList
summary: Gives a list in which a tensor's rows replace some items.
description: An index past the end lengthens the list.
inputs:
  input_handle:
    dtype: variant
    shape: []
    doc: The list, which is left as it is.
  tensor:
    dtype: element_dtype
    shape: [N, _...]
    doc: One item for each index.
  indices:
    dtype: int32
    shape: [N]
    values: {minimum: 0}
    doc: The place of each row. Where one repeats, the last row wins.
outputs:
  output_handle:
    dtype: variant
    shape: []
    doc: The new list.
attrs:
  element_dtype:
    type: dtype
    doc: The items' dtype.
kernel: opwright_kernels.lists.tensor_lists:scatter_into
examples:
  - doc: One row is added, and one replaced.
    before:
      - op: TensorListFromTensor
        inputs: {tensor: [[1, 2], [3, 4]], element_shape: [2]}
    inputs: {input_handle: {from: output_handle}, tensor: [[5, 6], [7, 8]], indices: [2, 0]}
    after:
      - op: TensorListStack
        inputs: {input_handle: {from: output_handle}, element_shape: -1}
        attrs: {element_dtype: int32}
        outputs: {tensor: [[7, 8], [3, 4], [5, 6]]}
