name: RandomStandardNormal
extends: _random_floats
summary: Draws floats from the normal distribution with mean 0 and variance 1.
description: |
  Each pair of uniform values `a`, `b` gives `r * sin(2πb)` and `r * cos(2πb)`, with `r =
  sqrt(-2 * ln(max(a, 1e-7)))`. The 16-bit dtypes round the float32 result.
kernel: opwright_kernels.random.distributions:random_standard_normal
examples:
  - inputs: {shape: [2, 3]}
    attrs: {dtype: float32, seed: 1, seed2: 2}
    outputs:
      output: [[-1.0467793, 0.8397046, 1.2358364], [2.0637853, 0.3037427, 1.2963251]]
  - doc: A float64 takes two words of the stream, so the values differ.
    inputs: {shape: [3]}
    attrs: {dtype: float64, seed: 1, seed2: 2}
    outputs:
      output: [0.58105877128258, -1.557429113677359, 1.555896998265924]
