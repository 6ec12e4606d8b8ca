name: SpaceToDepth
extends: _array_depth_blocks
summary: Folds each square block of pixels into the channels of one pixel.
description: |
  With `b` the block size and `C` the input's channel count,
  `output[n, h, w, (i*b + j)*C + c] = input[n, h*b + i, w*b + j, c]`. This undoes
  `DepthToSpace`.
inputs:
  input:
    shape:
      by: data_format
      cases:
        NHWC: [N, H * block_size, W * block_size, C]
        NCHW: [N, C, H * block_size, W * block_size]
        NCHW_VECT_C: [N, C, H * block_size, W * block_size, 4]
    doc: Images whose height and width are multiples of `block_size`.
outputs:
  output:
    shape:
      by: data_format
      cases:
        NHWC: [N, H, W, C * block_size * block_size]
        NCHW: [N, C * block_size * block_size, H, W]
        NCHW_VECT_C: [N, C * block_size * block_size, H, W, 4]
    doc: Smaller images, with `block_size` squared times as many channels.
kernel: opwright_kernels.arrays.blocks:space_to_depth
gradient:
  input: lib.depth_to_space(grad(output), block_size=block_size, data_format=data_format)
examples:
  - inputs: {input: [[[[1], [2], [3], [4]], [[5], [6], [7], [8]]]]}
    attrs: {block_size: 2}
    outputs: {output: [[[[1, 2, 5, 6], [3, 4, 7, 8]]]]}
