name: SparseSegmentMean
extends: [_sparse_segments, _wide_gradient]
summary: Looks up rows, and averages those of each segment.
description: "`output[k]` is the mean of all `data[indices[i]]` with `segment_ids[i] == k`."
kernel: opwright_kernels.sparse.segments:segment_mean
gradient:
  data: >-
    lib.unsorted_segment_sum(lib.gather(grad(output) /
    lib.cast(lib.maximum(lib.unsorted_segment_sum(lib.fill((N,) + (1,) * len(E), 1),
    segment_ids, output.shape[0]), 1), DstT=wide), segment_ids), indices, V)
examples:
  - inputs: {data: [[1.0, 2], [10, 20]], indices: [0, 1, 1], segment_ids: [0, 0, 2]}
    outputs: {output: [[5.5, 11], [0, 0], [10, 20]]}
