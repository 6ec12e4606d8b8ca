name: StringSplitV2
summary: Splits texts into words.
description: The outputs are those of a sparse matrix, with a row for each text.
inputs:
  input:
    dtype: string
    shape: [B]
    doc: The texts.
  sep:
    dtype: string
    shape: []
    doc: What lies between two words. If it is empty, any run of ASCII white space does, and no word is empty.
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
  maxsplit:
    type: int
    default: -1
    doc: The most splits in one text, unless negative. The rest of it, even if empty, is then the last word.
dynamic:
  K: {}
kernel: opwright_kernels.text.strings:split
examples:
  - inputs: {input: [" to  be", or], sep: ""}
    outputs: {indices: [[0, 0], [0, 1], [1, 0]], values: [to, be, or], shape: [2, 2]}
  - inputs: {input: ["a,,b,c"], sep: ","}
    attrs: {maxsplit: 2}
    outputs: {values: [a, "", "b,c"]}
