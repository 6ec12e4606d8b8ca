name: DepthToSpace
extends: _array_depth_blocks
summary: Spreads each pixel's channels over a square block of pixels.
description: |
  With `b` the block size and `C` the result's channel count,
  `output[n, h*b + i, w*b + j, c] = input[n, h, w, (i*b + j)*C + c]`. This undoes
  `SpaceToDepth`.
inputs:
  input:
    doc: Images whose channel count is a multiple of `block_size` squared.
outputs:
  output:
    doc: Images that are `block_size` times as high and as wide, with fewer channels.
kernel: opwright_kernels.arrays.blocks:depth_to_space
shape_function: opwright_kernels.arrays.blocks_shapes:depth_to_space
examples:
  - inputs: {input: [[[[1, 2, 3, 4], [5, 6, 7, 8]]]]}
    attrs: {block_size: 2}
    outputs: {output: [[[[1], [2], [5], [6]], [[3], [4], [7], [8]]]]}
