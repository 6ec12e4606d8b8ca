"""Kernels that find values among others."""

from collections.abc import Callable

import numpy as np

from opwright_runtime.arrays.dtypes import Array

from ..cpu.widening import widen


def unique(x: Array, *, out_idx: str) -> tuple[Array, Array]:
    if x.dtype == object:  # hashing texts is quicker than sorting them
        seen: dict[bytes, int] = {}
        places = [seen.setdefault(text, len(seen)) for text in x]
        return np.array([*seen], object), np.array(places, out_idx)
    _, firsts, groups = np.unique(
        widen(x), return_index=True, return_inverse=True, equal_nan=False
    )
    is_first = np.zeros(len(x), bool)
    is_first[firsts] = True
    return x[is_first], (is_first.cumsum(dtype=out_idx) - 1)[firsts][groups]


def lower_bound(sorted_inputs: Array, values: Array, *, out_type: str) -> Array:
    return _bisect(sorted_inputs, values, np.less).astype(out_type, copy=False)


def upper_bound(sorted_inputs: Array, values: Array, *, out_type: str) -> Array:
    places = _bisect(sorted_inputs, values, lambda item, value: ~(value < item))
    return places.astype(out_type, copy=False)


def _bisect(
    rows: Array, values: Array, is_before: Callable[[Array, Array], Array]
) -> Array:
    """A binary search for all values at once. np.searchsorted takes only one row."""
    count, length = rows.shape
    items, values = widen(rows).ravel(), widen(values)
    starts = np.arange(count)[:, None] * length
    low = np.broadcast_to(starts, values.shape)
    high = low + length
    for _ in range(length.bit_length()):
        middle = (low + high) >> 1
        goes_on = is_before(items.take(middle, mode="clip"), values) & (low < high)
        low, high = np.where(goes_on, middle + 1, low), np.where(goes_on, high, middle)
    places: Array = low - starts
    return places
