"""Rounding to 8-bit integers, in numpy."""

import numpy as np

from .arrays import Array, widen


def quantize(
    x: Array, scale: Array, zero_point: Array | None, *, out_dtype: str, axis: int
) -> Array:
    along_axis = (x.shape[axis],) + (1,) * (x.ndim - 1 - axis)
    steps = np.nan_to_num(np.rint(widen(x) / widen(scale).reshape(along_axis)))
    if zero_point is not None:
        steps += zero_point.reshape(along_axis)
    limits = np.iinfo(out_dtype)
    y: Array = np.clip(steps, limits.min, limits.max).astype(out_dtype)
    return y
