name: SparseToDense
summary: Makes a tensor from some elements and their coordinates, with a default for the rest.
inputs:
  sparse_indices:
    dtype: Tindices
    values: {minimum: 0}
    doc: >-
      A row of coordinates for each element. If the result is a vector, they may also be a
      vector or a scalar.
  output_shape:
    dtype: Tindices
    shape: [R]
    values: {minimum: 0}
    doc: The result's shape.
  sparse_values:
    dtype: T
    doc: The elements, or one scalar for all of them.
  default_value:
    dtype: T
    shape: []
    doc: The value of every other element.
outputs:
  dense:
    dtype: T
    shape: output_shape.value
    doc: The whole tensor.
attrs:
  validate_indices:
    type: bool
    default: true
    doc: >-
      Whether the coordinates must be in row-major order, with no repeats. If not, the last
      of any repeats wins.
  T:
    type: dtype
    kernel_dtypes: [floats, ints, uints, complexes, bool, string]
  Tindices:
    type: dtype
    choices: [int32, int64]
let:
  count: sparse_indices.shape[0] if sparse_indices.rank > 0 else 1
requires:
  - sparse_indices.rank <= 2
  - that: R == (sparse_indices.shape[1] if sparse_indices.rank == 2 else 1)
    else: an element needs one coordinate for each size in output_shape
  - that: sparse_values.rank == 0 or sparse_values.shape == (count,)
    else: sparse_values must be a scalar, or have one value for each element
# No rule can bound each coordinate by its own size, or put rows in order.
tests:
  requires: ["all(n > 1 for n in output_shape.value)", count <= 1 or not validate_indices]
  values: {sparse_indices: {minimum: 0, maximum: 1}}
kernel: opwright_kernels.sparse.tensors:to_dense
gradient:
  # Of elements with the same coordinates, only the one whose number survives counts.
  sparse_values: >-
    lib.select_v2(lib.equal(lib.range(0, count, 1), lib.gather_nd(
    lib.sparse_to_dense(sparse_indices, output_shape, lib.range(0, count, 1), 0,
    validate_indices=False), lib.reshape(sparse_indices, (count, R)))),
    lib.gather_nd(grad(dense), lib.reshape(sparse_indices, (count, R))), 0)
  default_value: >-
    lib.select_v2(lib.sparse_to_dense(sparse_indices, output_shape, True, False,
    validate_indices=False), 0, grad(dense))
examples:
  - inputs:
      sparse_indices: [[0, 1], [1, 2]]
      output_shape: [2, 3]
      sparse_values: [5.0, 7]
      default_value: -1
    outputs: {dense: [[-1, 5, -1], [-1, -1, 7]]}
  - doc: The coordinates are out of order.
    inputs: {sparse_indices: [2, 0], output_shape: [3], sparse_values: 1, default_value: 0}
    raises: InvalidArgumentError
