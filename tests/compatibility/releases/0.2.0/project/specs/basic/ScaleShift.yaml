# yaml-language-server: $schema=../../opwright.schema.json
name: ScaleShift
summary: Multiplies each channel by a scale and adds a constant.
description: |
  Computes `y[n, c] = x[n, c] * scale[c] + shift`.
inputs:
  x:
    dtype: T
    shape: [N, C]
    doc: The rows to transform.
  scale:
    dtype: T
    shape: [C]
    doc: One factor per channel.
outputs:
  y:
    dtype: T
    shape: [N, C]
    doc: The result.
attrs:
  T:
    type: dtype
    choices: [float32, float64]
  shift:
    type: float
    default: 0.0
    doc: Added last.
kernel: frozen_ops_kernels:scale_shift
examples:
  - inputs: {x: [[1, 2]], scale: [3, 4]}
    attrs: {shift: 1}
    outputs: {y: [[4, 9]]}
