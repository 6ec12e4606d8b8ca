name: DepthToSpace
extends: _array_depth_blocks
summary: Spreads each pixel's channels over a square block of pixels.
description: |
  With `b` the block size and `C` the result's channel count,
  `output[n, h*b + i, w*b + j, c] = input[n, h, w, (i*b + j)*C + c]`. This undoes
  `SpaceToDepth`.
inputs:
  input:
    shape:
      by: data_format
      cases:
        NHWC: [N, H, W, C * block_size * block_size]
        NCHW: [N, C * block_size * block_size, H, W]
        NCHW_VECT_C: [N, C * block_size * block_size, H, W, 4]
    doc: Images whose channel count is a multiple of `block_size` squared.
outputs:
  output:
    shape:
      by: data_format
      cases:
        NHWC: [N, H * block_size, W * block_size, C]
        NCHW: [N, C, H * block_size, W * block_size]
        NCHW_VECT_C: [N, C, H * block_size, W * block_size, 4]
    doc: Images that are `block_size` times as high and as wide, with fewer channels.
kernel: opwright_kernels.arrays.blocks:depth_to_space
gradient:
  input: lib.space_to_depth(grad(output), block_size=block_size, data_format=data_format)
examples:
  - inputs: {input: [[[[1, 2, 3, 4], [5, 6, 7, 8]]]]}
    attrs: {block_size: 2}
    outputs: {output: [[[[1], [2], [5], [6]], [[3], [4], [7], [8]]]]}
