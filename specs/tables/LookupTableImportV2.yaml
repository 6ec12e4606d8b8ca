name: LookupTableImportV2
extends: _table_operation
summary: Fills a table with keys and their values.
description: >-
  A mutable table loses its old entries. A static one may be filled again only with the same
  entries: others, or two values for one key, raise `FailedPreconditionError`.
inputs:
  keys:
    dtype: Tin
    shape: [S...]
    doc: The keys.
  values:
    dtype: Tout
    shape: [S...]
    doc: The value of each key.
attrs:
  Tin:
    type: dtype
  Tout:
    type: dtype
kernel: opwright_kernels.tables.hash_tables:fill
examples:
  - before:
      - {op: HashTableV2, attrs: {key_dtype: string, value_dtype: int32}}
    inputs: {table_handle: {from: table_handle}, keys: [to, be], values: [1, 2]}
    after:
      - op: LookupTableSizeV2
        inputs: {table_handle: {from: table_handle}}
        outputs: {size: 2}
