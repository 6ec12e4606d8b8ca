name: StringSplit
summary: Splits texts into words, at any of some bytes.
description: The outputs are those of a sparse matrix, with a row for each text.
inputs:
  input:
    dtype: string
    shape: [B]
    doc: The texts. An empty one has no words.
  delimiter:
    dtype: string
    shape: []
    doc: Each of its bytes ends a word. If it is empty, each byte of a text is a word.
outputs:
  indices:
    dtype: int64
    shape: [K, 2]
    doc: The text that each word is from, and its place there.
  values:
    dtype: string
    shape: [K]
    doc: The words.
  shape:
    dtype: int64
    shape: [2]
    doc: The number of texts, and the most words in any.
attrs:
  skip_empty:
    type: bool
    default: true
    doc: Whether to leave out the empty words.
dynamic:
  K: {}
kernel: opwright_kernels.text.strings:split_at_bytes
examples:
  - inputs: {input: ["to be, or", not], delimiter: ", "}
    outputs:
      indices: [[0, 0], [0, 1], [0, 2], [1, 0]]
      values: [to, be, or, not]
      shape: [2, 3]
  - inputs: {input: ["a,,b"], delimiter: ","}
    attrs: {skip_empty: false}
    outputs: {values: [a, "", b]}
