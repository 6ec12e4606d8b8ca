name: AvgPoolGrad
extends: AvgPool
summary: Computes the gradient of `AvgPool`.
description: |
  Each value of `grad` is shared equally among the pixels that its window covers. The attrs
  are those of the forward op.
inputs:
  value: null
  orig_input_shape:
    dtype: int32
    shape: [4]
    doc: The shape of the images that were pooled.
  grad:
    dtype: T
    shape: [_, _, _, _]
    doc: The gradient with respect to the means.
outputs:
  output:
    shape: orig_input_shape.value
    doc: The gradient with respect to the images.
kernel: opwright_kernels.convolution.pooling_gradients:avg_pool_grad
shape_function: opwright_kernels.convolution.pooling_shapes:avg_pool_grad
gradient:
  value: null
  grad: >-
    lib.avg_pool(grad(output), ksize=ksize, strides=strides, padding=padding,
    data_format=data_format)
examples:
  - doc: The first window covers four pixels, the second only two.
    inputs:
      orig_input_shape: [1, 2, 3, 1]
      grad: [[[[4], [6]]]]
    attrs: {ksize: [1, 2, 2, 1], strides: [1, 2, 2, 1], padding: SAME}
    outputs:
      output: [[[[1], [1], [3]], [[1], [1], [3]]]]
