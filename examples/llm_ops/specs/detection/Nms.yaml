name: Nms
extends: _floats
summary: Keeps the best of each group of boxes that overlap.
description: |
  Takes the boxes by falling score, the first of equal ones first. It drops each whose intersection over union with a
  kept box is more than `iou_threshold`.
inputs:
  boxes: {dtype: T, shape: [N, 4], doc: "Each box as `x1, y1, x2, y2`."}
  scores: {dtype: T, shape: [N], doc: How good each box is.}
outputs:
  kept: {dtype: int64, shape: [K], doc: "The indices of the kept boxes, the best first."}
attrs:
  iou_threshold: {type: float, minimum: 0, maximum: 1, doc: The most overlap that is allowed.}
dynamic:
  K: {maximum: N}
positional: [boxes, scores, iou_threshold]
autocast: float32
kernel: llm_ops_kernels.detection:nms
backends:
  cpp: {native: kernels/nms.h}
benchmarks:
  - {N: 1000, iou_threshold: 0.5}
examples:
  - doc: The first box overlaps the second by 0.8.
    inputs:
      boxes: [[0.0, 0, 10, 10], [0, 0, 10, 8], [20, 20, 30, 30]]
      scores: [0.5, 0.9, 0.7]
    attrs: {iou_threshold: 0.5}
    outputs: {kept: [1, 2]}
