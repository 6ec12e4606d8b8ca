name: Accumulate
inputs:
  total: {dtype: T, shape: [S...], mutable: true}
  terms: {dtype: T, count: N, shape: [S...]}
outputs:
  partial_sums: {dtype: T, count: N, shape: [S...]}
attrs:
  T: {type: dtype, choices: [int64, uint8, complex128]}
  N: {type: int, minimum: 0}
  step: {type: number, default: 0}
backends:
  cpp: {native: kernels/arithmetic.h}
