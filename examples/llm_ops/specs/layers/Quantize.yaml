name: Quantize
extends: _floats
summary: Rounds values to 8-bit integers, with one scale for each index of an axis.
description: |
  Computes `round(x / scale) + zero_point`, clipped to the result's range. A tie goes to the even number, and NaN
  becomes the zero point.
inputs:
  x: {dtype: T, doc: The values to round.}
  scale:
    dtype: T
    shape: ["x.shape[axis]"]
    values: {exclusive_minimum: 0}
    doc: The step between two integers.
  zero_point:
    dtype: out_dtype
    shape: scale.shape
    optional: true
    doc: The integer that stands for 0.
outputs:
  y: {dtype: out_dtype, shape: x.shape, doc: The integers.}
attrs:
  out_dtype: {type: dtype, choices: [int8, uint8], default: int8, doc: The result's dtype.}
  axis: {type: int, default: -1, axis_of: x, doc: The axis along which the scale varies.}
kernel: llm_ops_kernels.quantization:quantize
benchmarks:
  - {x: {shape: [1024, 4096]}, axis: 0}
examples:
  - inputs: {x: [[1.25, 1.25], [-100, 100]], scale: [0.5, 0.25]}
    outputs: {y: [[2, 5], [-128, 127]]}
  - inputs:
      x: [[1.0, -1.0], [1.0, -1.0]]
      scale: [1, 0.5]
      zero_point: {dtype: uint8, value: [128, 0]}
    attrs: {axis: 0}
    outputs: {y: [[129, 127], [2, 0]]}
