name: BoostedTreesBucketize
summary: Tells which bucket each value falls in, for several features at once.
description: |
  Each boundary is the upper end of a bucket, and belongs to it. The last bucket also takes
  all that lies above it. TensorFlow 2.21 has no kernel for this op, but the models that
  earlier versions of TensorFlow Transform wrote use it.
inputs:
  float_values:
    dtype: float32
    count: num_features
    shape: [_]
    doc: The values of each feature.
  bucket_boundaries:
    dtype: float32
    count: num_features
    shape: [_]
    doc: The boundaries of each feature, in rising order. That isn't checked.
outputs:
  buckets:
    dtype: int32
    count: num_features
    shapes: "[x.shape for x in float_values]"
    doc: The bucket of each value. It is 0 for NaN, and if there are no boundaries.
attrs:
  num_features:
    type: int
    minimum: 0
kernel: opwright_kernels.math.binning:bucketize_features
examples:
  - inputs:
      float_values: [[0, 1, 1.5, 2, 9, .nan], [3]]
      bucket_boundaries: [[1, 2, 4], []]
    outputs: {buckets: [[0, 0, 1, 1, 2, 0], [0]]}
