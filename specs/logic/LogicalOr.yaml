name: LogicalOr
extends: LogicalAnd
summary: Tests whether either of each pair of elements is true.
kernel: numpy:logical_or
examples:
  - inputs: {x: [[false], [true]], y: [false, true]}
    outputs: {z: [[false, true], [true, true]]}
