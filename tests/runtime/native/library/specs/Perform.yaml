name: Perform
inputs:
  signals: {dtype: int32, shape: [2], mutable: true}
outputs:
  seeds: {dtype: uint64, shape: [K], optional: true}
attrs:
  act: {type: string}
dynamic:
  K: {maximum: 2}
random: true
backends:
  cpp: {native: kernels/plumbing.h}
