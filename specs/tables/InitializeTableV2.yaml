name: InitializeTableV2
extends: _table_operation
summary: Fills a static table from two vectors, as `LookupTableImportV2` does.
inputs:
  keys:
    dtype: Tkey
    shape: [N]
    doc: The keys.
  values:
    dtype: Tval
    shape: [N]
    doc: The value of each key.
attrs:
  Tkey:
    type: dtype
  Tval:
    type: dtype
kernel: opwright_kernels.tables.hash_tables:initialize
examples:
  - before:
      - {op: HashTableV2, attrs: {key_dtype: string, value_dtype: int32}}
    inputs: {table_handle: {from: table_handle}, keys: [to, be], values: [1, 2]}
    after:
      - op: LookupTableSizeV2
        inputs: {table_handle: {from: table_handle}}
        outputs: {size: 2}
