name: Affine
inputs:
  x: {dtype: T, shape: [B..., D]}
  weight: {dtype: T, shape: [D]}
  bias: {dtype: T, shape: [...], optional: true, broadcasts_to: x.shape}
outputs:
  y: {dtype: T, shape: [B..., D]}
  negatives: {dtype: int64, shape: [B...], optional: true, when: counts}
attrs:
  T: {type: dtype, choices: [floats, int32]}
  counts: {type: bool, default: false}
kernel: references:affine
backends:
  cpp: {native: kernels/arithmetic.h, dtypes: [floats]}
examples:
  - inputs: {x: [[1.0, -2.0]], weight: [3, 4], bias: 1}
    attrs: {counts: true}
    outputs: {y: [[4, -7]], negatives: [1]}
