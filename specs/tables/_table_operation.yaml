stateful: true
inputs:
  table_handle:
    dtype: resource
    shape: []
    doc: The table.
