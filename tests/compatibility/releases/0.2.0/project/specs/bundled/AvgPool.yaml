name: AvgPool
summary: Takes the mean of each window of a batch of images.
description: |
  Each channel is pooled on its own. A window that overhangs the edge is divided by the
  number of pixels that it really covers. 16-bit floats are summed in float32.
inputs:
  value:
    dtype: T
    shape: [_, _, _, _]
    doc: The images, laid out as `data_format` says.
outputs:
  output:
    dtype: T
    doc: Each window's mean, in the layout of `value`.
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
requires:
  - len(ksize) == 4 and min(ksize) >= 1
  - len(strides) == 4 and min(strides) >= 1
kernel: opwright_kernels.convolution.pooling:avg_pool
shape_function: opwright_kernels.convolution.pooling_shapes:avg_pool
gradient:
  value: >-
    lib.avg_pool_grad(value.shape, grad(output), ksize=ksize, strides=strides,
    padding=padding, data_format=data_format)
examples:
  - doc: The first window covers four pixels, the second only two.
    inputs:
      value: [[[[1], [5], [2]], [[4], [2], [8]]]]
    attrs: {ksize: [1, 2, 2, 1], strides: [1, 2, 2, 1], padding: SAME}
    outputs:
      output: [[[[3], [5]]]]
