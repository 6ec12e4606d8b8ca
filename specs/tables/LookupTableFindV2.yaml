name: LookupTableFindV2
extends: _table_operation
summary: Looks keys up in a table.
description: A static table that was never filled raises `FailedPreconditionError`.
inputs:
  keys:
    dtype: Tin
    shape: [S...]
    doc: The keys to look for.
  default_value:
    dtype: Tout
    doc: The value of a key that the table lacks. A mutable table also takes one for each key.
outputs:
  values:
    dtype: Tout
    shape: [S...]
    doc: The value of each key.
attrs:
  Tin:
    type: dtype
  Tout:
    type: dtype
requires:
  - that: default_value.shape in ((), S)
    else: default_value must be a scalar, or have the shape of keys
kernel: opwright_kernels.tables.hash_tables:find
examples:
  - before:
      - {op: HashTableV2, attrs: {key_dtype: string, value_dtype: int32}}
      - op: LookupTableImportV2
        inputs: {table_handle: {from: table_handle}, keys: [to, be], values: [1, 2]}
    inputs: {table_handle: {from: table_handle}, keys: [[be, or]], default_value: -1}
    outputs: {values: [[2, -1]]}
