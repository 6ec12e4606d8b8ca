name: ArgMax
summary: Finds the index of the largest value along an axis.
description: Of equal values the first wins. NaN counts as minus infinity.
inputs:
  input:
    dtype: T
    doc: The tensor to search.
  dimension:
    dtype: Tidx
    shape: []
    doc: The axis to search along, which must not be empty. A negative one counts from the end.
outputs:
  output:
    dtype: output_type
    doc: One index for each position along the other axes.
attrs:
  T:
    type: dtype
    choices: [floats, ints, uints, quantized, bool]
    kernel_dtypes: [floats, ints, uints, bool]
  Tidx:
    type: dtype
    choices: [int16, int32, int64]
    default: int32
  output_type:
    type: dtype
    choices: [int16, uint16, int32, int64]
    default: int64
    doc: The dtype of the indices. It must hold the axis's last index.
kernel: opwright_kernels.reductions.ranking:arg_max
shape_function: opwright_kernels.reductions.ranking_shapes:arg_extreme
examples:
  - inputs: {input: [[1, 7, 7], [6, 5, 4]], dimension: 1}
    outputs: {output: [1, 0]}
