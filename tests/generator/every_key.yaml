name: Every
summary: Uses every key.
inputs:
  x:
    dtype: float32
    shape:
      by: flag
      cases:
        true: [B..., H, 2*D]
        false: [B..., 2*D, H]
  ids: {dtype: int64, shape: [S], values: {minimum: 0, exclusive_maximum: H, also: -1, sorted: true, unique: true}}
  mask: {dtype: bool, optional: true, broadcasts_to: [B..., H]}
  acc: {dtype: float32, shape: x.shape, mutable: true}
  xs: {dtype: float32, count: L, shapes: "[x.shape] * L"}
outputs:
  y: {dtype: float32, shape: [K, half], optional: true, when: flag}
  kept: {dtype: float32, shape: x.shape, saved: true, layout: x}
attrs:
  L: {type: int, maximum: 4}
  flag: {type: bool, default: true, aliases: [old_flag]}
  axis: {type: int, default: -1, required_in_files: true, axis_of: x}
  p: {type: number, default: 0.5, exclusive_minimum: 0, exclusive_maximum: 1, deprecated: Unused.}
  w: {type: list(int), length: 2, default: [1, 1], file_default: [2, 2]}
let:
  half: D // 2
  two: 2
  strict: true
requires:
  - H > 0 and strict
  - that: >
      D % two == 0
      or H == 1
    else: D must be even
    raises: UnimplementedError
dynamic:
  K: {maximum: S}
autocast: lower
positional: [x, ids, acc, xs, flag]
backends:
  fast: {kernel: "kernels.fast:op", when: H > 1}
  gpu: {kernel: "kernels.gpu:op", arrays: torch, device: cuda}
  native: {torch_op: "extension::op"}
tests:
  requires: [H < 4]
  values: {ids: {maximum: H}}
  tolerance: {layouts: 0.01}
  skip: [repeats]
benchmarks:
  - {B: [2, 4], H: 8, D: 16, S: 4, L: 2, mask: null}
