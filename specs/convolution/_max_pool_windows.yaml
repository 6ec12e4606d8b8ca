extends: [_pool_2d, _explicit_padding_2d, _channel_windows]
attrs:
  ksize:
    type: list(int)
    minimum: 4
    doc: The window's size along each axis, in the order of `data_format`, 1 for the batch.
  strides:
    type: list(int)
    minimum: 4
    doc: How far the window moves along each axis, in the same order, 1 for the batch.
  padding:
    type: string
    choices: [SAME, VALID, EXPLICIT]
    doc: >-
      `VALID` keeps windows inside the image. `SAME` lets them overhang enough for
      `ceil(size / stride)` of them along each axis, and `EXPLICIT` by `explicit_paddings`.
  explicit_paddings:
    type: list(int)
    default: []
    doc: >-
      For `EXPLICIT` padding only, the overhang before and after each axis: eight numbers
      in the order of `data_format`, each smaller than the window.
  data_format:
    type: string
    choices: [NHWC, NCHW, NCHW_VECT_C]
    default: NHWC
    doc: >-
      The order of the axes, which are batch, height, width and channels. `NCHW_VECT_C` is
      `NCHW` with runs of 4 or 32 channels moved to a fifth axis.
requires:
  - that: all(n < extents[i // 2] for i, n in enumerate(pads))
    else: the padding must be smaller than the window
  - that: depth == 1 or padding != 'EXPLICIT'
    else: a window over channels can have no explicit padding
    raises: UnimplementedError
