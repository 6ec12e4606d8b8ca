name: SparseSegmentSum
extends: _sparse_segments
summary: Looks up rows, and adds up those of each segment.
description: "`output[k]` is the sum of all `data[indices[i]]` with `segment_ids[i] == k`."
attrs:
  T:
    choices: [floats, ints, uints]
kernel: opwright_kernels.sparse.segments:segment_sum
gradient:
  data: lib.unsorted_segment_sum(lib.gather(grad(output), segment_ids), indices, V)
examples:
  - inputs: {data: [[1.0, 2], [10, 20]], indices: [0, 1, 1], segment_ids: [0, 0, 2]}
    outputs: {output: [[11, 22], [0, 0], [10, 20]]}
  - inputs: {data: [1.0, 2], indices: [0, 1], segment_ids: [1, 0]}
    raises: InvalidArgumentError
