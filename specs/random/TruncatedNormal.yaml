name: TruncatedNormal
extends: _random_floats
summary: Draws standard normal floats, and draws again for any outside (-2, 2).
description: |
  The result has mean 0 and a standard deviation of about 0.88. The 16-bit dtypes round
  the float32 result after the test, so they can reach -2 or 2.
kernel: opwright_kernels.random.distributions:truncated_normal
examples:
  - inputs: {shape: [2, 3]}
    attrs: {dtype: float32, seed: 1, seed2: 2}
    outputs:
      output: [[-1.0467793, 0.8397046, 1.2358364], [0.3037427, 0.38869092, 1.2367047]]
  - doc: A float64 takes two words of the stream, so the values differ.
    inputs: {shape: [3]}
    attrs: {dtype: float64, seed: 1, seed2: 2}
    outputs:
      output: [0.58105877128258, -1.557429113677359, -1.1295845092323191]
