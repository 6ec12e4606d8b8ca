name: Fill
summary: Makes a tensor that holds one value everywhere.
inputs:
  dims:
    dtype: index_type
    doc: The result's sizes, as a vector. A scalar counts as one size.
  value:
    dtype: T
    doc: The value, as a scalar or a vector of one.
outputs:
  output:
    dtype: T
    doc: The filled tensor.
attrs:
  T:
    type: dtype
  index_type:
    type: dtype
    choices: [int32, int64]
    default: int32
kernel: opwright_kernels.arrays.filling:fill
shape_function: opwright_kernels.arrays.filling_shapes:fill
examples:
  - inputs: {dims: [2, 3], value: 7}
    outputs: {output: [[7, 7, 7], [7, 7, 7]]}
