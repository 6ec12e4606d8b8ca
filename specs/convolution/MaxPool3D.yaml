name: MaxPool3D
extends: _pool_3d
summary: Takes the largest value in each window of a batch of volumes.
description: Padding and NaN are skipped, and no result is below the dtype's lowest finite value.
attrs:
  T:
    choices: [float16, bfloat16, float32]
kernel: opwright_kernels.convolution.volumes:max_pool3d
examples:
  - doc: The second window overhangs the back.
    inputs:
      input: [[[[[1]]], [[[5]]], [[[-2]]]]]
    attrs: {ksize: [1, 2, 1, 1, 1], strides: [1, 2, 1, 1, 1], padding: SAME}
    outputs:
      output: [[[[[5]]], [[[-2]]]]]
