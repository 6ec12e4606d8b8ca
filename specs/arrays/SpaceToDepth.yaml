name: SpaceToDepth
extends: _array_depth_blocks
summary: Folds each square block of pixels into the channels of one pixel.
description: |
  With `b` the block size and `C` the input's channel count,
  `output[n, h, w, (i*b + j)*C + c] = input[n, h*b + i, w*b + j, c]`. This undoes
  `DepthToSpace`.
inputs:
  input:
    doc: Images whose height and width are multiples of `block_size`.
outputs:
  output:
    doc: Smaller images, with `block_size` squared times as many channels.
kernel: opwright_kernels.arrays.blocks:space_to_depth
shape_function: opwright_kernels.arrays.blocks_shapes:space_to_depth
examples:
  - inputs: {input: [[[[1], [2], [3], [4]], [[5], [6], [7], [8]]]]}
    attrs: {block_size: 2}
    outputs: {output: [[[[1, 2, 5, 6], [3, 4, 7, 8]]]]}
