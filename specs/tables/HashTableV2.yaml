name: HashTableV2
extends: _table_creation
summary: Makes a table from keys to values, which is filled once and then only read.
kernel: opwright_kernels.tables.hash_tables:create
examples:
  - doc: A new table is empty.
    attrs: {key_dtype: string, value_dtype: int32}
    after:
      - op: LookupTableSizeV2
        inputs: {table_handle: {from: table_handle}}
        outputs: {size: 0}
