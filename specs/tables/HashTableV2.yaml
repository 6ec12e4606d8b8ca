name: HashTableV2
summary: Makes a table from keys to values, which is filled once and then only read.
description: >-
  In a graph, each session has one table for each node. Direct calls with the same attrs share
  one.
stateful: true
outputs:
  table_handle:
    dtype: resource
    shape: []
    doc: The table.
attrs:
  container:
    type: string
    default: ""
    doc: Only tells tables apart in direct calls.
  shared_name:
    type: string
    default: ""
    doc: Only tells tables apart in direct calls.
  use_node_name_sharing:
    type: bool
    default: false
    doc: Has no effect here.
  key_dtype:
    type: dtype
    kernel_dtypes: [int32, int64, string]
    doc: The keys' dtype.
  value_dtype:
    type: dtype
    kernel_dtypes: [float32, float64, int32, int64, bool, string]
    doc: The values' dtype.
kernel: opwright_kernels.tables.hash_tables:create
examples:
  - doc: A new table is empty.
    attrs: {key_dtype: string, value_dtype: int32}
    after:
      - op: LookupTableSizeV2
        inputs: {table_handle: {from: table_handle}}
        outputs: {size: 0}
