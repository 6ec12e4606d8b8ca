name: ParseExample
extends: _example_parsing
summary: Reads features from a batch of `Example` messages.
inputs:
  serialized:
    shape: [B]
  sparse_keys:
    count: Nsparse
    shape: []
  dense_keys:
    count: Ndense
    shape: []
  dense_defaults:
    dtype: Tdense
    doc: >-
      For each dense feature, its value where it is missing. An empty tensor makes the
      feature required. For a feature of any length, it is the one element to pad with.
outputs:
  sparse_indices:
    count: Nsparse
  sparse_shapes:
    count: Nsparse
attrs:
  Nsparse:
    type: int
    minimum: 0
  Ndense:
    type: int
    minimum: 0
  sparse_types:
    type: list(dtype)
    minimum: 0
    choices: [float32, int64, string]
    doc: The dtype of each sparse feature.
  Tdense:
    type: list(dtype)
    minimum: 0
    choices: [float32, int64, string]
  dense_shapes:
    type: list(shape)
    minimum: 0
    doc: >-
      The shape of each dense feature in one message. Only the first size may be unknown.
      The feature may then have any length, and is padded to the longest.
requires:
  - len(sparse_types) == len(sparse_keys)
  - len(dense_keys) == len(dense_defaults)
kernel: opwright_kernels.parsing.examples:parse_example
examples:
  - doc: The first message has the feature `n`, with the integers 7 and 8. The second is empty.
    inputs:
      serialized: ["\n\x0d\n\x0b\n\x01n\x12\x06\x1a\x04\n\x02\x07\x08", ""]
      names: []
      sparse_keys: []
      dense_keys: [n]
      dense_defaults: [{dtype: int64, value: [-1, -1]}]
    attrs: {sparse_types: [], dense_shapes: [[2]]}
    outputs:
      dense_values: [[[7, 8], [-1, -1]]]
  - doc: The same feature, read as a sparse one.
    inputs:
      serialized: ["\n\x0d\n\x0b\n\x01n\x12\x06\x1a\x04\n\x02\x07\x08", ""]
      names: []
      sparse_keys: [n]
      dense_keys: []
      dense_defaults: []
    attrs: {sparse_types: [int64], dense_shapes: []}
    outputs:
      sparse_indices: [[[0, 0], [0, 1]]]
      sparse_values: [[7, 8]]
      sparse_shapes: [[2, 2]]
