name: SparseFillEmptyRows
summary: Gives each empty row of a sparse tensor one element, at its start.
description: The result's rows are in order. Within a row, the elements keep their order.
inputs:
  indices:
    dtype: int64
    shape: [N, R]
    doc: The coordinates of each element. The first is its row.
  values:
    dtype: T
    shape: [N]
    doc: The elements.
  dense_shape:
    dtype: int64
    shape: [R]
    doc: The shape of the sparse tensor.
  default_value:
    dtype: T
    shape: []
    doc: The element to add.
outputs:
  output_indices:
    dtype: int64
    shape: [K, R]
    doc: The coordinates of the old and the new elements.
  output_values:
    dtype: T
    shape: [K]
    doc: Those elements.
  empty_row_indicator:
    dtype: bool
    shape: [rows]
    doc: Which rows were empty.
  reverse_index_map:
    dtype: int64
    shape: [N]
    doc: Where each of `values` is in `output_values`.
attrs:
  T:
    type: dtype
    kernel_dtypes: [floats, ints, uints, complexes, bool, string]
let:
  rows: dense_shape.value[0]
requires:
  - R > 0
  - rows >= 0
dynamic:
  K: {maximum: N + rows}
kernel: opwright_kernels.sparse.tensors:fill_empty_rows
gradient:
  values: lib.gather(grad(output_values), reverse_index_map)
  default_value: >-
    lib.select_v2(lib.gather(empty_row_indicator, lib.gather_v2(output_indices, 0, 1)),
    grad(output_values), 0)
examples:
  - inputs:
      indices: [[2, 1], [0, 3], [2, 0]]
      values: [5.0, 6, 7]
      dense_shape: [4, 5]
      default_value: -1
    outputs:
      output_indices: [[0, 3], [1, 0], [2, 1], [2, 0], [3, 0]]
      output_values: [6, -1, 5, 7, -1]
      empty_row_indicator: [false, true, false, true]
      reverse_index_map: [2, 0, 3]
