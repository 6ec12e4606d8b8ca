name: Conv2DBackpropInput
extends: _convolution_2d
summary: Computes the gradient of `Conv2D` with respect to its input.
description: |
  Each value of `out_backprop` is multiplied by the filter and added to the window that it
  came from. This is also known as a transposed convolution, which models use to enlarge
  images. The attrs are those of the forward convolution.
inputs:
  input_sizes:
    dtype: int32
    shape: [_]
    doc: >-
      The shape of the convolution's input, in the order of `data_format`, or only its
      height and width.
  filter:
    dtype: T
    shape: [_, _, _, _]
    doc: The convolution's weights, laid out as for `Conv2D`.
  out_backprop:
    dtype: T
    shape: [_, _, _, _]
    doc: The gradient with respect to the convolution's output.
outputs:
  output:
    dtype: T
    doc: The gradient with respect to the convolution's input.
kernel: opwright_kernels.convolution.transposed:conv2d_backprop_input
shape_function: opwright_kernels.convolution.conv2d_shapes:conv2d_backprop_input
gradient:
  filter: >-
    lib.conv2d_backprop_filter(grad(output), filter.shape, out_backprop, strides=strides,
    padding=padding, explicit_paddings=explicit_paddings, data_format=data_format,
    dilations=dilations)
  out_backprop: >-
    lib.conv2d(grad(output), filter, strides=strides, padding=padding,
    explicit_paddings=explicit_paddings, data_format=data_format, dilations=dilations)
examples:
  - doc: Two copies of the filter, times 1 and 10, overlap in the middle pixel.
    inputs:
      input_sizes: [1, 1, 5, 1]
      filter: [[[[1]], [[2]], [[3]]]]
      out_backprop: [[[[1], [10]]]]
    attrs: {strides: [1, 1, 2, 1], padding: VALID}
    outputs:
      output: [[[[1], [2], [13], [20], [30]]]]
