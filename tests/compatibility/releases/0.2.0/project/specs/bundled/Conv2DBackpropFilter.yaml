name: Conv2DBackpropFilter
extends: _convolution_2d
summary: Computes the gradient of `Conv2D` with respect to its filter.
description: |
  Each window of `input` is multiplied by the value of `out_backprop` that came from it, and
  the products are added up. The attrs are those of the forward convolution.
inputs:
  input:
    dtype: T
    shape: [_, _, _, _]
    doc: The convolution's input.
  filter_sizes:
    dtype: int32
    shape: [4]
    doc: The shape of the convolution's filter.
  out_backprop:
    dtype: T
    shape: [_, _, _, _]
    doc: The gradient with respect to the convolution's output.
outputs:
  output:
    dtype: T
    shape: filter_sizes.value
    doc: The gradient with respect to the convolution's filter.
attrs:
  T:
    choices: [floats]
kernel: opwright_kernels.convolution.filter_gradient:conv2d_backprop_filter
shape_function: opwright_kernels.convolution.conv2d_shapes:conv2d_backprop_filter
gradient:
  input: >-
    lib.conv2d_backprop_input(input.shape, grad(output), out_backprop, strides=strides,
    padding=padding, explicit_paddings=explicit_paddings, data_format=data_format,
    dilations=dilations)
  out_backprop: >-
    lib.conv2d(input, grad(output), strides=strides, padding=padding,
    explicit_paddings=explicit_paddings, data_format=data_format, dilations=dilations)
examples:
  - doc: The windows 1, 2, 3 and 3, 4, 5, times 1 and 10.
    inputs:
      input: [[[[1], [2], [3], [4], [5]]]]
      filter_sizes: [1, 3, 1, 1]
      out_backprop: [[[[1], [10]]]]
    attrs: {strides: [1, 1, 2, 1], padding: VALID}
    outputs:
      output: [[[[31]], [[42]], [[53]]]]
