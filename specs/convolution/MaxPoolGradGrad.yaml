name: MaxPoolGradGrad
extends: [_plain_pool_windows, _channel_windows, _pooled_images]
summary: Computes the gradient of `MaxPoolGrad` with respect to its `grad`.
description: |
  Each window takes the value that `grad` has in the place of the window's first maximum. The
  attrs are those of `MaxPool`.
inputs:
  grad:
    dtype: T
    shape: orig_input.shape
    doc: The gradient with respect to the output of `MaxPoolGrad`.
outputs:
  output:
    dtype: T
    shape: orig_output.shape
    doc: One value of `grad` for each window.
attrs:
  ksize:
    doc: The window's size along each axis, in the order of `data_format`, 1 for the batch.
  strides:
    doc: How far the window moves along each axis, in the same order, 1 for the batch.
  T:
    choices: [floats, ints, uints]
kernel: opwright_kernels.convolution.pooling_gradients:max_pool_grad_grad
gradient:
  orig_input: 0
  orig_output: 0
  grad: >-
    lib.max_pool_grad(orig_input, orig_output, grad(output), ksize=ksize, strides=strides,
    padding=padding, data_format=data_format)
examples:
  - inputs:
      orig_input: [[[[1], [5], [2]], [[4], [3], [2]]]]
      orig_output: [[[[5], [2]]]]
      grad: [[[[10], [20], [30]], [[40], [50], [60]]]]
    attrs: {ksize: [1, 2, 2, 1], strides: [1, 2, 2, 1], padding: SAME}
    outputs:
      output: [[[[20], [30]]]]
