name: DepthwiseConv2dNativeBackpropInput
extends: Conv2DBackpropInput
summary: Computes the gradient of `DepthwiseConv2dNative` with respect to its input.
description: |
  Each value of `out_backprop` is multiplied by its channel's filter and added to the window
  that it came from. The attrs are those of the forward convolution.
inputs:
  input_sizes:
    shape: [4]
    doc: The shape of the convolution's input, in the order of `data_format`.
  filter:
    doc: The convolution's weights, laid out as for `DepthwiseConv2dNative`.
outputs:
  output:
    shape: input_sizes.value
attrs:
  T:
    choices: [floats]
  use_cudnn_on_gpu: null
kernel: opwright_kernels.convolution.transposed:depthwise_conv2d_backprop_input
shape_function: opwright_kernels.convolution.conv2d_shapes:depthwise_conv2d_backprop_input
gradient:
  filter: >-
    lib.depthwise_conv2d_native_backprop_filter(grad(output), filter.shape, out_backprop,
    strides=strides, padding=padding, explicit_paddings=explicit_paddings,
    data_format=data_format, dilations=dilations)
  out_backprop: >-
    lib.depthwise_conv2d_native(grad(output), filter, strides=strides, padding=padding,
    explicit_paddings=explicit_paddings, data_format=data_format, dilations=dilations)
examples:
  - doc: The first channel's filter is 1, 2, and the second's 3, 4.
    inputs:
      input_sizes: [1, 1, 2, 2]
      filter: [[[[1], [3]], [[2], [4]]]]
      out_backprop: [[[[1, 10]]]]
    attrs: {strides: [1, 1, 1, 1], padding: VALID}
    outputs:
      output: [[[[1, 30], [2, 40]]]]
