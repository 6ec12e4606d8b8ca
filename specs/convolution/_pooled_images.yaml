extends: _fitting_windows_2d
inputs:
  orig_input:
    dtype: T
    shape: {by: data_format, cases: {NHWC: [N, H, W, C], NCHW: [N, C, H, W]}}
    doc: The images that were pooled.
  orig_output:
    dtype: T
    shape: {by: data_format, cases: {NHWC: [N, OH, OW, OC], NCHW: [N, OC, OH, OW]}}
    doc: The maxima. Only their shape is used.
requires:
  - that: OH == rows and OW == columns and OC == C // depth
    else: the maxima must have the shape of the pool's output
independent: [N]
