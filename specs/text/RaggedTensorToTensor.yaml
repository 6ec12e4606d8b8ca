name: RaggedTensorToTensor
summary: Pads or cuts rows of different lengths to one length.
inputs:
  shape:
    dtype: Tshape
    values: {minimum: -1}
    doc: The result's shape, with -1 for a size that just fits. The scalar -1 makes all of them fit.
  values:
    dtype: T
    shape: [V, E...]
    doc: The items of all the rows, end to end.
  default_value:
    dtype: T
    broadcasts_to: [E...]
    doc: The item to pad with.
  row_partition_tensors:
    dtype: Tindex
    count: num_row_partition_tensors
    doc: How the items are grouped, from the outermost level in.
outputs:
  result:
    dtype: T
    doc: The padded rows, with an axis for each level and then those of an item.
attrs:
  T:
    type: dtype
  Tindex:
    type: dtype
    choices: [int64, int32]
  Tshape:
    type: dtype
    choices: [int64, int32]
  num_row_partition_tensors:
    type: int
    minimum: 1
  row_partition_types:
    type: list(string)
    doc: >-
      What each of `row_partition_tensors` is. `ROW_SPLITS` is where each row starts, and then
      where the last ends. `VALUE_ROWIDS` is the row of each item, in order. As the outermost
      level it follows `FIRST_DIM_SIZE`, the number of rows.
requires:
  - shape.rank <= 1
  - len(row_partition_types) == num_row_partition_tensors
  - all(kind in ('ROW_SPLITS', 'VALUE_ROWIDS') for kind in row_partition_types[1:])
  - that: row_partition_types[0] == 'ROW_SPLITS' or row_partition_types[:2] == ('FIRST_DIM_SIZE', 'VALUE_ROWIDS')
    else: the outermost level must be ROW_SPLITS, or FIRST_DIM_SIZE and VALUE_ROWIDS
kernel: opwright_kernels.text.ragged:to_tensor
examples:
  - inputs: {shape: -1, values: [1, 2, 3, 4], default_value: 0, row_partition_tensors: [[0, 3, 3, 4]]}
    attrs: {row_partition_types: [ROW_SPLITS]}
    outputs: {result: [[1, 2, 3], [0, 0, 0], [4, 0, 0]]}
  - inputs: {shape: [-1, 2], values: [1, 2, 3, 4], default_value: 9, row_partition_tensors: [2, [0, 0, 0, 1]]}
    attrs: {row_partition_types: [FIRST_DIM_SIZE, VALUE_ROWIDS]}
    outputs: {result: [[1, 2], [4, 9]]}
  - doc: The splits must end at the number of items.
    inputs: {shape: -1, values: [1, 2], default_value: 0, row_partition_tensors: [[0, 3]]}
    attrs: {row_partition_types: [ROW_SPLITS]}
    raises: InvalidArgumentError
