name: ReverseV2
summary: Reverses the order of the values along some axes.
inputs:
  tensor:
    dtype: T
    doc: The tensor to reverse. A scalar or an empty one is returned whatever `axis` is.
  axis:
    dtype: Tidx
    doc: A vector of distinct axes. Negative ones count from the back.
outputs:
  output:
    dtype: T
    doc: The reversed tensor, of the same shape.
attrs:
  Tidx:
    type: dtype
    choices: [int32, int64]
    default: int32
  T:
    type: dtype
    choices: [floats, ints, uints, complexes, bool, string]
kernel: opwright_kernels.arrays.reshaping:reverse
shape_function: opwright_kernels.arrays.reshaping_shapes:reverse
examples:
  - inputs: {tensor: [[1, 2, 3], [4, 5, 6]], axis: [-1]}
    outputs: {output: [[3, 2, 1], [6, 5, 4]]}
