name: TensorListLength
summary: Counts a list's items, set or not.
inputs:
  input_handle:
    dtype: variant
    shape: []
    doc: The list, which is left as it is.
outputs:
  length:
    dtype: int32
    shape: []
    doc: The number of items.
kernel: opwright_kernels.lists.tensor_lists:length
examples:
  - doc: Two rows went in.
    before:
      - op: TensorListFromTensor
        inputs: {tensor: [[1, 2], [3, 4]], element_shape: [2]}
    inputs: {input_handle: {from: output_handle}}
    outputs: {length: 2}
