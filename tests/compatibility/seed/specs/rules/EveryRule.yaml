name: EveryRule
summary: Uses each kind of rule.
inputs:
  x:
    dtype: T
    shape:
      by: halves_last
      cases:
        true: [B..., H, 2*D]
        false: [B..., 2*D, H]
  rows: {dtype: int64, shape: [S], values: {minimum: 0, exclusive_maximum: H}}
  mask: {dtype: bool, optional: true, broadcasts_to: [S]}
outputs:
  picked: {dtype: T, shape: [B..., K, D]}
  total: {dtype: T, shape: "remove(x.shape, axis)", optional: true, when: with_total}
attrs:
  T: {type: dtype, choices: [float32, float64]}
  halves_last: {type: bool, default: true, aliases: [last]}
  with_total: {type: bool, default: false}
  axis: {type: int, default: -1, axis_of: x}
  scale: {type: number, default: 1, exclusive_minimum: 0, maximum: 8}
let:
  most: S
requires:
  - H > 0
  - {that: "all(n < 100 for n in B)", else: the batch is too large, raises: UnimplementedError}
dynamic:
  K: {maximum: most}
positional: [x, rows, halves_last]
kernel: frozen_ops_kernels.rules:every_rule
tests:
  requires: [H < 40]
  tolerance: {layouts: 0.001}
examples:
  - inputs: {x: [[1.0, 2], [3, 4]], rows: [1, 0], mask: [true, false]}
    attrs: {with_total: true}
    outputs: {picked: [[3]], total: [3, 7]}
  - inputs: {x: [[1.0, 2]], rows: [1]}
    raises: InvalidArgumentError
