name: RaggedBincount
summary: Counts how often each number occurs in each of some rows of different lengths.
inputs:
  splits:
    dtype: int64
    shape: [R + 1]
    doc: Where each row starts, and then where the last ends.
  values:
    dtype: Tidx
    shape: [V]
    values: {minimum: 0}
    doc: The numbers of all the rows, end to end. Those from `size` up are left out.
  size:
    dtype: Tidx
    shape: []
    doc: How many bins there are.
  weights:
    dtype: T
    doc: What each number adds to its bin. If it is empty, each adds 1.
outputs:
  output:
    dtype: T
    shape: [R, size.value]
    doc: The total in each bin of each row.
attrs:
  Tidx:
    type: dtype
    choices: [int32, int64]
  T:
    type: dtype
    choices: [int32, int64, float32, float64]
  binary_output:
    type: bool
    default: false
    doc: Whether a bin is 1 if its number occurs at all, whatever the weights.
requires:
  - R > 0
  - size.value >= 0
  - that: 0 in weights.shape or weights.shape == values.shape
    else: weights must be empty or have the shape of values
# A rule on the last split would have to read them all, at every call.
tests: {skip: [refusals]}
kernel: opwright_kernels.text.ragged:bincount
examples:
  - inputs: {splits: [0, 3, 4], values: [0, 2, 2, 1], size: 3, weights: []}
    outputs: {output: [[1, 0, 2], [0, 1, 0]]}
