extends: _pool_2d
attrs:
  ksize:
    type: list(int)
    minimum: 4
    doc: >-
      The window's size along each axis, in the order of `data_format`. The entries for the
      batch and the channels must be 1.
  strides:
    type: list(int)
    minimum: 4
    doc: >-
      How far the window moves along each axis, in the same order. The entry for the batch
      must be 1, and that for the channels has no effect.
  padding:
    type: string
    choices: [SAME, VALID]
    doc: >-
      `VALID` keeps windows inside the image. `SAME` lets them overhang enough for
      `ceil(size / stride)` of them along each axis.
  data_format:
    type: string
    choices: [NHWC, NCHW]
    default: NHWC
    doc: The order of the axes, which are batch, height, width and channels.
  T:
    type: dtype
    choices: [floats]
