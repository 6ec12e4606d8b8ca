"""Imitates integer quantisation in floats."""

import numpy as np

from ..dtypes import Array


def fake_quant_with_min_max_vars(
    inputs: Array, min: Array, max: Array, *, num_bits: int, narrow_range: bool
) -> Array:
    if min == 0 and max == 0:
        return np.zeros_like(inputs)
    first, last = int(narrow_range), 2**num_bits - 1
    scale = (max - min) / (last - first)
    # The range shifts so that 0 falls exactly on a level.
    zero_level = np.floor(np.float64(np.clip(first - min / scale, first, last)) + 0.5)
    low = np.float32(first - zero_level) * scale
    high = np.float32(last - zero_level) * scale
    clamped = np.maximum(np.minimum(inputs, high), low)
    result: Array = np.floor((clamped - low) / scale + 0.5) * scale + low
    return result
