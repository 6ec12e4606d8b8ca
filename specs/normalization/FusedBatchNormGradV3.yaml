name: FusedBatchNormGradV3
extends: FusedBatchNormGradV2
summary: Computes the gradients of `FusedBatchNormV3`.
inputs:
  reserve_space_3:
    dtype: U
    doc: The forward op's output of this name. It is ignored.
  y_backprop:
    shape:
      cases:
        NDHWC: [N, S..., C]
        NCDHW: [N, C, S...]
  x:
    shape:
      cases:
        NDHWC: [N, S..., C]
        NCDHW: [N, C, S...]
outputs:
  reserve_space_3: null
  reserve_space_5:
    dtype: U
    shape: [0]
    doc: Always empty.
  x_backprop:
    shape:
      cases:
        NDHWC: [N, S..., C]
        NCDHW: [N, C, S...]
attrs:
  data_format:
    choices: [NHWC, NCHW, NDHWC, NCDHW]
examples:
  - doc: Training on a volume, whose one channel has mean 3 and variance 1.
    inputs:
      y_backprop: [[[[[8, 0]]]]]
      x: [[[[[2, 4]]]]]
      scale: [4]
      reserve_space_1: [3]
      reserve_space_2: [1]
      reserve_space_3: 0
    attrs: {epsilon: 3, data_format: NCDHW}
    outputs:
      x_backprop: [[[[[6, -6]]]]]
      scale_backprop: [-4]
      offset_backprop: [8]
