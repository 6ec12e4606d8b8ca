name: LookupTableExportV2
extends: _table_operation
summary: Lists a table's keys and values.
description: They come in the order in which they were added. TensorFlow's order is unspecified.
outputs:
  keys:
    dtype: Tkeys
    shape: [N]
    doc: The keys.
  values:
    dtype: Tvalues
    shape: [N]
    doc: The value of each key.
attrs:
  Tkeys:
    type: dtype
    doc: The dtype of the table's keys.
  Tvalues:
    type: dtype
    doc: The dtype of the table's values.
dynamic:
  N: {}
kernel: opwright_kernels.tables.hash_tables:export
examples:
  - doc: In a mutable table, the last value of a repeated key counts.
    before:
      - {op: MutableHashTableV2, attrs: {key_dtype: int32, value_dtype: int32}}
      - op: LookupTableImportV2
        inputs: {table_handle: {from: table_handle}, keys: [5, 6, 5], values: [1, 2, 3]}
    inputs: {table_handle: {from: table_handle}}
    attrs: {Tkeys: int32, Tvalues: int32}
    outputs: {keys: [5, 6], values: [3, 2]}
