name: FusedBatchNorm
extends: FusedBatchNormV2
summary: Normalises each channel of a batch of float32 images.
inputs:
  scale: {dtype: T}
  offset: {dtype: T}
  mean: {dtype: T}
  variance: {dtype: T}
outputs:
  batch_mean: {dtype: T}
  batch_variance: {dtype: T}
  reserve_space_1: {dtype: T}
  reserve_space_2: {dtype: T}
attrs:
  T:
    choices: [float32]
  U: null
gradient:
  x, scale, offset: >-
    lib.fused_batch_norm_grad(grad(y), x, scale, reserve_space_1, reserve_space_2,
    epsilon=epsilon, data_format=data_format, is_training=is_training)
