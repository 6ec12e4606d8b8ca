name: SparseReshape
summary: Gives the coordinates that a sparse tensor's elements have after a `Reshape`.
inputs:
  input_indices:
    dtype: int64
    shape: [N, R]
    doc: The coordinates of each element, within `input_shape`.
  input_shape:
    dtype: int64
    shape: [R]
    values: {minimum: 0}
    doc: The shape of the sparse tensor.
  new_shape:
    dtype: int64
    shape: [S]
    values: {minimum: -1}
    doc: Its new shape, with as many elements. One size may be -1, for whatever is needed.
outputs:
  output_indices:
    dtype: int64
    shape: [N, S]
    doc: The new coordinates of each element.
  output_shape:
    dtype: int64
    shape: [S]
    doc: The new shape, with any -1 worked out.
let:
  size: prod(input_shape.value)
  stated: prod(1 if n == -1 else n for n in new_shape.value)
requires:
  - that: sum(1 if n == -1 else 0 for n in new_shape.value) <= 1
    else: only one size may be -1
  - that: (stated > 0 and size % stated == 0) if -1 in new_shape.value else size == stated
    else: the two shapes must have equally many elements
# No rule can bound each coordinate by its own size.
tests:
  requires: ["all(n > 1 for n in input_shape.value)"]
  values: {input_indices: {minimum: 0, maximum: 1}}
kernel: opwright_kernels.sparse.tensors:reshape
examples:
  - inputs: {input_indices: [[0, 2], [1, 1]], input_shape: [2, 3], new_shape: [-1, 2]}
    outputs: {output_indices: [[1, 0], [2, 0]], output_shape: [3, 2]}
