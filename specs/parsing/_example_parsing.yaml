description: |
  An `Example` is a protobuf message that maps names to *features*, each a list of float32,
  int64 or strings. A feature that is read as *sparse* may have any length, and counts as
  empty where it is missing. A *dense* one must fill its shape, and takes its default where
  it is missing. A feature of another dtype than the one asked for is an error.
inputs:
  serialized:
    dtype: string
    doc: The messages, in protobuf's binary form.
  names:
    dtype: string
    doc: A name for each message, to show in errors. It may be empty.
  sparse_keys:
    dtype: string
    doc: The names of the sparse features.
  dense_keys:
    dtype: string
    doc: The names of the dense features.
outputs:
  sparse_indices:
    dtype: int64
    shape: [_, serialized.rank + 1]
    doc: For each sparse feature, the message that each value is from, and its place there.
  sparse_values:
    dtype: sparse_types
    shape: [_]
    doc: For each sparse feature, the values of all the messages, end to end.
  sparse_shapes:
    dtype: int64
    shape: [serialized.rank + 1]
    doc: For each sparse feature, the number of messages, and the most values in any.
  dense_values:
    dtype: Tdense
    shapes: "[serialized.shape + shape for shape in dense_shapes]"
    doc: For each dense feature, its value in each message.
requires:
  - that: 0 in names.shape or names.shape == serialized.shape
    else: names must be empty or have the shape of serialized
  - len(dense_shapes) == len(dense_defaults)
