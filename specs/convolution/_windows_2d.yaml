# Each op gives the image's size `H` and `W`, and the window's `extents`.
let:
  first: 1 if data_format == 'NHWC' else 2
  channels: 3 if data_format == 'NHWC' else 1
  steps: strides[first:first + 2]
  padded: (H, W)
  rows: >-
    ceil_div(H, steps[0]) if padding == 'SAME'
    else max(padded[0] - extents[0] + steps[0], 0) // steps[0]
  columns: >-
    ceil_div(W, steps[1]) if padding == 'SAME'
    else max(padded[1] - extents[1] + steps[1], 0) // steps[1]
# TensorFlow's limit on these attrs also keeps the kernels' positions within 64 bits.
requires:
  - len(strides) == 4 and min(strides) >= 1 and max(strides) <= 2147483647
