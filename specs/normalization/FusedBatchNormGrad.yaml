name: FusedBatchNormGrad
extends: FusedBatchNormGradV2
summary: Computes the gradients of `FusedBatchNorm`.
inputs:
  scale: {dtype: T}
  reserve_space_1: {dtype: T}
  reserve_space_2: {dtype: T}
outputs:
  scale_backprop: {dtype: T}
  offset_backprop: {dtype: T}
  reserve_space_3: {dtype: T}
  reserve_space_4: {dtype: T}
attrs:
  T:
    choices: [float32]
  U: null
