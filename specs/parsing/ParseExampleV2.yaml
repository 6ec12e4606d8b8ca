name: ParseExampleV2
extends: _example_parsing
summary: Reads features, ragged ones too, from one `Example` message or a batch of them.
inputs:
  serialized:
    doc: >-
      A vector of messages in protobuf's binary form, or a scalar. With a scalar, the sparse
      and dense outputs have no axis for the messages.
  ragged_keys:
    dtype: string
    doc: The names of the ragged features, which are read like sparse ones.
  dense_defaults:
    dtype: Tdense
    doc: >-
      For each dense feature, its value where it is missing. An empty tensor makes the
      feature required. For a feature of any length, it is the one element to pad with.
outputs:
  sparse_indices:
    count: num_sparse
  sparse_shapes:
    count: num_sparse
  ragged_values:
    dtype: ragged_value_types
    shape: [_]
    doc: For each ragged feature, the values of all the messages, end to end.
  ragged_row_splits:
    dtype: ragged_split_types
    shape: ["serialized.shape[0] + 1 if serialized.rank == 1 else 0"]
    doc: >-
      For each ragged feature, where each message's values start, and then where the last
      end. It is empty if `serialized` is a scalar.
attrs:
  Tdense:
    type: list(dtype)
    minimum: 0
    choices: [float32, int64, string]
  num_sparse:
    type: int
    minimum: 0
    doc: How many sparse features there are.
  sparse_types:
    type: list(dtype)
    minimum: 0
    choices: [float32, int64, string]
    doc: The dtype of each sparse feature.
  ragged_value_types:
    type: list(dtype)
    minimum: 0
    choices: [float32, int64, string]
    doc: The dtype of each ragged feature.
  ragged_split_types:
    type: list(dtype)
    minimum: 0
    choices: [int32, int64]
    doc: The dtype of each ragged feature's splits.
  dense_shapes:
    type: list(shape)
    minimum: 0
    doc: >-
      The shape of each dense feature in one message. Only the first size may be unknown.
      The feature may then have any length, and is padded to the longest.
requires:
  - serialized.rank <= 1
  - prod(sparse_keys.shape) == num_sparse == len(sparse_types)
  - prod(dense_keys.shape) == len(dense_defaults)
  - prod(ragged_keys.shape) == len(ragged_value_types) == len(ragged_split_types)
kernel: opwright_kernels.parsing.examples:parse_example_v2
examples:
  - doc: The first message has the feature `n`, with the integers 7 and 8. The second is empty.
    inputs:
      serialized: ["\n\x0d\n\x0b\n\x01n\x12\x06\x1a\x04\n\x02\x07\x08", ""]
      names: []
      sparse_keys: []
      dense_keys: [weight]
      ragged_keys: [n]
      dense_defaults: [0.5]
    attrs:
      num_sparse: 0
      sparse_types: []
      ragged_value_types: [int64]
      ragged_split_types: [int32]
      dense_shapes: [[]]
    outputs:
      dense_values: [[0.5, 0.5]]
      ragged_values: [[7, 8]]
      ragged_row_splits: [[0, 2, 2]]
