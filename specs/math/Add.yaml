name: Add
extends: AddV2
summary: Adds two tensors, or joins their strings, element by element.
description: >-
  `z = x + y`, with broadcasting. This is the older form of `AddV2`: it also takes strings,
  but no unsigned integer wider than 8 bits.
attrs:
  T:
    choices: [floats, ints, uint8, complexes, string]
examples:
  - inputs: {x: [[1, 2], [3, 4]], y: [10, 20]}
    outputs: {z: [[11, 22], [13, 24]]}
  - doc: Strings are joined.
    inputs: {x: [in, out], y: put}
    outputs: {z: [input, output]}
