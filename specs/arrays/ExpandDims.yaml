name: ExpandDims
extends: _array_op
summary: Inserts an axis of size 1.
inputs:
  input:
    doc: The tensor to add an axis to.
  dim:
    dtype: Tdim
    python_name: axis
    doc: One value, the new axis's position in the result. -1 puts it last.
outputs:
  output:
    doc: The same values with one more axis.
attrs:
  Tdim:
    type: dtype
    choices: [int32, int64]
    default: int32
kernel: opwright_kernels.arrays.reshaping:expand_dims
shape_function: opwright_kernels.arrays.reshaping_shapes:expand_dims
examples:
  - inputs: {input: [1, 2], axis: -1}
    outputs: {output: [[1], [2]]}
