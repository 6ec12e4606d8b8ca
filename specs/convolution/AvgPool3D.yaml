name: AvgPool3D
extends: _pool_3d
summary: Takes the mean of each window of a batch of volumes.
description: Padding doesn't count towards a mean.
kernel: opwright_kernels.convolution.volumes:avg_pool3d
examples:
  - doc: The second window overhangs the back.
    inputs:
      input: [[[[[1]]], [[[5]]], [[[-2]]]]]
    attrs: {ksize: [1, 2, 1, 1, 1], strides: [1, 2, 1, 1, 1], padding: SAME}
    outputs:
      output: [[[[[3]]], [[[-2]]]]]
