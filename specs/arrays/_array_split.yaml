outputs:
  output:
    dtype: T
    count: num_split
    doc: The pieces, in order. Each keeps all the axes of `value`.
attrs:
  num_split:
    type: int
    minimum: 1
    doc: The number of pieces.
  T:
    type: dtype
gradient:
  value: >-
    lib.concat_v2(grad(output), split_dim.flat[0])
    if num_split > 1 else grad(output)[0]
