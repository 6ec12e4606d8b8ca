name: SparseSegmentSqrtN
extends: [_sparse_segments, _wide_gradient]
summary: Looks up rows, and divides each segment's sum by the square root of its length.
description: >-
  `output[k]` is the sum of the `n` rows `data[indices[i]]` with `segment_ids[i] == k`, over
  `sqrt(n)`.
kernel: opwright_kernels.sparse.segments:segment_sqrt_n
gradient:
  data: >-
    lib.unsorted_segment_sum(lib.gather(grad(output) /
    lib.sqrt(lib.cast(lib.maximum(lib.unsorted_segment_sum(lib.fill((N,) + (1,) * len(E), 1),
    segment_ids, output.shape[0]), 1), DstT=wide)), segment_ids), indices, V)
examples:
  - inputs: {data: [1.0, 10], indices: [0, 1, 1, 1, 1], segment_ids: [0, 0, 0, 0, 1]}
    outputs: {output: [15.5, 10]}
