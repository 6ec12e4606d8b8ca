name: Counter
summary: Counts its calls.
stateful: true
deprecated: {since: 2, note: Count them yourself.}
outputs:
  number: {dtype: int64, shape: []}
attrs:
  start: {type: int, default: 0}
kernel: frozen_ops_kernels.custom:counter
examples:
  - before:
      - {op: Counter, attrs: {start: 5}}
    attrs: {start: 5}
    outputs: {number: 6}
