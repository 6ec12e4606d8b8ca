name: MaxPoolGrad
extends: [_max_pool_windows, _pooled_images]
summary: Computes the gradient of `MaxPool`.
description: |
  Each value of `grad` is added to the place of its window's maximum. Of equal maxima, the
  first in row-major order takes it. The attrs are those of the forward op.
inputs:
  grad:
    dtype: T
    shape: orig_output.shape
    doc: The gradient with respect to the maxima.
outputs:
  output:
    dtype: T
    shape: orig_input.shape
    doc: The gradient with respect to the images.
attrs:
  T:
    type: dtype
    choices: [floats, ints, uints]
    default: float32
  data_format:
    choices: [NHWC, NCHW]
    doc: The order of the axes, which are batch, height, width and channels.
kernel: opwright_kernels.convolution.pooling_gradients:max_pool_grad
gradient:
  orig_input: 0
  orig_output: 0
  grad: >-
    lib.max_pool_grad_grad(orig_input, orig_output, grad(output), ksize=ksize,
    strides=strides, padding=padding, data_format=data_format)
examples:
  - doc: The second window has two equal maxima.
    inputs:
      orig_input: [[[[1], [5], [2]], [[4], [3], [2]]]]
      orig_output: [[[[5], [2]]]]
      grad: [[[[10], [20]]]]
    attrs: {ksize: [1, 2, 2, 1], strides: [1, 2, 2, 1], padding: SAME}
    outputs:
      output: [[[[0], [10], [20]], [[0], [0], [0]]]]
