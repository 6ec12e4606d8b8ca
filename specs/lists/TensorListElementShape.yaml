name: TensorListElementShape
summary: Tells the shape that a list was made for.
inputs:
  input_handle:
    dtype: variant
    shape: []
    doc: The list, which is left as it is.
outputs:
  element_shape:
    dtype: shape_type
    doc: The sizes, with -1 for an unknown one, or the scalar -1 for an unknown rank.
attrs:
  shape_type:
    type: dtype
    choices: [int32, int64]
    doc: The result's dtype.
kernel: opwright_kernels.lists.tensor_lists:element_shape
examples:
  - doc: Each item has two values.
    before:
      - op: TensorListFromTensor
        inputs: {tensor: [[1, 2], [3, 4]], element_shape: [2]}
    inputs: {input_handle: {from: output_handle}}
    attrs: {shape_type: int32}
    outputs: {element_shape: [2]}
