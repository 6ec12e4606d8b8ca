name: MutableHashTableV2
extends: _table_creation
summary: Makes a table from keys to values, whose entries `LookupTableImportV2` replaces.
kernel: opwright_kernels.tables.hash_tables:create_mutable
examples:
  - doc: A new table can be read, and is empty.
    attrs: {key_dtype: string, value_dtype: int64}
    after:
      - op: LookupTableFindV2
        inputs:
          table_handle: {from: table_handle}
          keys: [to, be]
          default_value: {dtype: int64, value: [-1, -2]}
        outputs: {values: [-1, -2]}
