"""Imitates integer quantisation in floats."""

import numpy as np

from opwright_runtime.dtypes import Array


def fake_quant_with_min_max_vars(
    inputs: Array, min: Array, max: Array, *, num_bits: int, narrow_range: bool
) -> Array:
    if min == 0 and max == 0:
        return np.zeros_like(inputs)
    first, last = int(narrow_range), 2**num_bits - 1
    scale = (max - min) / (last - first)
    # The range shifts so that 0 falls exactly on a level.
    zero = np.clip(first - min / scale, first, last)
    zero = np.float32(np.floor(np.float64(zero) + 0.5))
    low, high = (first - zero) * scale, (last - zero) * scale
    clamped = np.maximum(np.minimum(inputs, high), low)
    # Any other order of these steps moves some ties to the other side.
    result: Array = np.floor((clamped - low) / scale - (zero - first) + 0.5) * scale
    return result
