description: |
  Each window of `input` is multiplied by the value of `out_backprop` that came from it, and
  the products are added up. The attrs are those of the forward convolution.
inputs:
  input:
    dtype: T
    shape: {by: data_format, cases: {NHWC: [N, H, W, C], NCHW: [N, C, H, W]}}
    doc: The convolution's input.
  filter_sizes:
    dtype: int32
    shape: [4]
    doc: The shape of the convolution's filter.
  out_backprop:
    dtype: T
    shape: {by: data_format, cases: {NHWC: [N, OH, OW, K], NCHW: [N, K, OH, OW]}}
    doc: The gradient with respect to the convolution's output.
outputs:
  output:
    dtype: T
    shape: filter_sizes.value
    doc: The gradient with respect to the convolution's filter.
let:
  FH: filter_sizes.value[0]
  FW: filter_sizes.value[1]
requires:
  - min(filter_sizes.value) >= 0
  - that: OH == rows and OW == columns
    else: the gradient must have the shape of the convolution's output
independent: [N]
