name: StringToHashBucketFast
summary: Sorts texts into buckets by a hash that never changes.
description: The hash is FarmHash's 64-bit fingerprint. It is easy to find texts that share a bucket.
inputs:
  input:
    dtype: string
    shape: [...]
    doc: The texts.
outputs:
  output:
    dtype: int64
    shape: [...]
    doc: Each text's hash, modulo `num_buckets`.
attrs:
  num_buckets:
    type: int
    minimum: 1
    doc: How many buckets there are.
independent: ["..."]
kernel: opwright_kernels.text.hashing:to_bucket
examples:
  - inputs: {input: [Hello, TensorFlow, 2.x]}
    attrs: {num_buckets: 3}
    outputs: {output: [0, 2, 2]}
