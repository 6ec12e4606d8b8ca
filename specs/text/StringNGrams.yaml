name: StringNGrams
summary: Joins each run of `n` neighbouring words, in rows of different lengths.
description: A row's n-grams come in the order of `ngram_widths`, and for each width from left to right.
inputs:
  data:
    dtype: string
    shape: [V]
    doc: The words of all the rows, end to end. With no words at all, there are no n-grams.
  data_splits:
    dtype: Tsplits
    shape: [S]
    values: {minimum: 0, maximum: V}
    doc: Where each row starts, and then where the last ends.
outputs:
  ngrams:
    dtype: string
    shape: [K]
    doc: The n-grams of all the rows, end to end.
  ngrams_splits:
    dtype: Tsplits
    shape: [S]
    doc: Where each row's n-grams start, and then where the last end.
attrs:
  separator:
    type: string
    doc: What to put between two words.
  ngram_widths:
    type: list(int)
    minimum: 0
    doc: Each `n`.
  left_pad:
    type: string
    doc: The word to pad with before a row.
  right_pad:
    type: string
    doc: The word to pad with after it.
  pad_width:
    type: int
    maximum: 4096
    doc: How many words of padding each side gets, but never more than `n - 1`. A negative number means `n - 1`.
  preserve_short_sequences:
    type: bool
    doc: Whether a row that has words, but too few for any n-gram, gives one of all its words and padding.
  Tsplits:
    type: dtype
    choices: [int32, int64]
    default: int64
requires:
  - all(1 <= n <= 4096 for n in ngram_widths)
  - that: len(ngram_widths) > 0 or pad_width >= 0 or not preserve_short_sequences or V == 0
    else: without ngram_widths, a negative pad_width doesn't tell how much to pad
dynamic:
  K: {}
kernel: opwright_kernels.text.strings:ngrams
examples:
  - inputs: {data: [to, be, or, not], data_splits: [0, 3, 4]}
    attrs:
      separator: " "
      ngram_widths: [2]
      left_pad: ""
      right_pad: ""
      pad_width: 0
      preserve_short_sequences: true
    outputs: {ngrams: [to be, be or, not], ngrams_splits: [0, 2, 3]}
  - inputs: {data: [to, be], data_splits: [0, 2]}
    attrs:
      separator: _
      ngram_widths: [1, 2]
      left_pad: ^
      right_pad: $
      pad_width: -1
      preserve_short_sequences: false
    outputs: {ngrams: [to, be, ^_to, to_be, be_$], ngrams_splits: [0, 5]}
