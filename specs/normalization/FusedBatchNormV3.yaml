name: FusedBatchNormV3
extends: FusedBatchNormV2
summary: Normalises each channel of a batch of images or volumes.
inputs:
  x:
    shape:
      cases:
        NDHWC: [N, S..., C]
        NCDHW: [N, C, S...]
outputs:
  reserve_space_3:
    dtype: U
    shape: []
    doc: Always 0. Other devices keep scratch data here for the gradient op.
  y:
    shape:
      cases:
        NDHWC: [N, S..., C]
        NCDHW: [N, C, S...]
attrs:
  U:
    choices: [bfloat16, float32]
    kernel_dtypes: [float32]
  data_format:
    choices: [NHWC, NCHW, NDHWC, NCDHW]
kernel: opwright_kernels.normalization.batch_norm:fused_batch_norm_v3
gradient:
  x, scale, offset: >-
    lib.fused_batch_norm_grad_v3(grad(y), x, scale, reserve_space_1, reserve_space_2,
    reserve_space_3, epsilon=epsilon, data_format=data_format, is_training=is_training)
examples:
  - doc: Training on a volume. The channels hold 1, 7 and 10, 2.
    inputs:
      x: [[[[[1, 10]]], [[[7, 2]]]]]
      scale: [2, 3]
      offset: [0, 1]
      mean: []
      variance: []
    attrs: {epsilon: 0, data_format: NDHWC}
    outputs:
      y: [[[[[-2, 4]]], [[[2, -2]]]]]
      batch_mean: [4, 6]
      batch_variance: [18, 32]
      reserve_space_1: [4, 6]
      reserve_space_2: [9, 16]
      reserve_space_3: 0
