name: RandomUniform
extends: _random_floats
summary: Draws floats evenly from 0 up to, but not including, 1.
description: |
  Each value is a whole multiple of `2^-m`, where `m` is the number of fraction bits of
  `dtype`: 7 for bfloat16, 10 for float16, 23 for float32 and 52 for float64. The bits
  come from a Philox4x32-10 stream.
kernel: opwright_kernels.random.distributions:random_uniform
examples:
  - inputs: {shape: [2, 3]}
    attrs: {dtype: float32, seed: 1, seed2: 2}
    outputs:
      output: [[0.40639675, 0.8575996, 0.05539584], [0.08587229, 0.4121536, 0.03663087]]
  - doc: A float64 takes two words of the stream, so the values differ.
    inputs: {shape: [3]}
    attrs: {dtype: float64, seed: 1, seed2: 2}
    outputs:
      output: [0.2511744980841868, 0.44316677020093853, 0.2972296290781924]
