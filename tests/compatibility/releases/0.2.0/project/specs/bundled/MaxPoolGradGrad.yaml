name: MaxPoolGradGrad
extends: AvgPool
summary: Computes the gradient of `MaxPoolGrad` with respect to its `grad`.
description: |
  Each window takes the value that `grad` has in the place of the window's first maximum. The
  attrs are those of `MaxPool`.
inputs:
  value: null
  orig_input:
    dtype: T
    shape: [_, _, _, _]
    doc: The images that were pooled.
  orig_output:
    dtype: T
    shape: [_, _, _, _]
    doc: The maxima. Only their shape is used.
  grad:
    dtype: T
    shape: orig_input.shape
    doc: The gradient with respect to the output of `MaxPoolGrad`.
outputs:
  output:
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
shape_function: opwright_kernels.convolution.pooling_shapes:max_pool_grad
gradient:
  value: null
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
