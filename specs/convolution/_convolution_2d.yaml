extends: [_windows_2d, _explicit_padding_2d]
attrs:
  T:
    type: dtype
    choices: [floats, int32]
  strides:
    type: list(int)
    length: 4
    doc: >-
      How far the window moves along each of the four axes, in the order of
      `data_format`. The entries for the batch and the channels must be 1.
  use_cudnn_on_gpu:
    type: bool
    default: true
    doc: Has no effect on a CPU.
  padding:
    type: string
    choices: [SAME, VALID, EXPLICIT]
    doc: >-
      `VALID` adds no zeros. `SAME` adds enough for `ceil(size / stride)` windows along
      each axis, with any odd one at the end. `EXPLICIT` adds `explicit_paddings`.
  explicit_paddings:
    type: list(int)
    default: []
    doc: >-
      For `EXPLICIT` padding only, the zeros before and after each axis: eight numbers in
      the order of `data_format`. Those for the batch and the channels must be 0.
  data_format:
    type: string
    choices: [NHWC, NCHW]
    default: NHWC
    doc: The order of the images' axes, which are batch, height, width and channels.
  dilations:
    type: list(int)
    default: [1, 1, 1, 1]
    length: 4
    doc: >-
      The distance between the filter's taps along each axis, in the order of
      `data_format`. The entries for the batch and the channels must be 1.
# Each op gives the filter's size `FH` and `FW`.
let:
  extents: ((FH - 1) * dilations[first] + 1, (FW - 1) * dilations[first + 1] + 1)
requires:
  - min(dilations) >= 1 and max(dilations) <= 2147483647
  - that: dilations[0] == 1 and dilations[channels] == 1
    else: the dilations must be 1 for the batch and the channels
    raises: UnimplementedError
