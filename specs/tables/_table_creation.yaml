stateful: true
description: >-
  Within a session, the nodes with one `container` and `shared_name` give one table. Without a
  `shared_name`, each node has its own. Direct calls with the same attrs share one.
outputs:
  table_handle:
    dtype: resource
    shape: []
    doc: The table.
attrs:
  container:
    type: string
    default: ""
    doc: A namespace for `shared_name`.
  shared_name:
    type: string
    default: ""
    doc: The name under which nodes share the table.
  use_node_name_sharing:
    type: bool
    default: false
    doc: In the functions of a graph file, the node's name stands in for an empty `shared_name`.
  key_dtype:
    type: dtype
    kernel_dtypes: [int32, int64, string]
    doc: The keys' dtype.
  value_dtype:
    type: dtype
    kernel_dtypes: [float32, float64, int32, int64, bool, string]
    doc: The values' dtype.
