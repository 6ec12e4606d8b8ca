name: LookupTableSizeV2
extends: _table_operation
summary: Counts the keys in a table.
outputs:
  size:
    dtype: int64
    shape: []
    doc: The number of keys.
kernel: opwright_kernels.tables.hash_tables:size
examples:
  - doc: A repeated entry counts once.
    before:
      - {op: HashTableV2, attrs: {key_dtype: int32, value_dtype: int32}}
      - op: LookupTableImportV2
        inputs: {table_handle: {from: table_handle}, keys: [5, 6, 5], values: [1, 2, 1]}
    inputs: {table_handle: {from: table_handle}}
    outputs: {size: 2}
