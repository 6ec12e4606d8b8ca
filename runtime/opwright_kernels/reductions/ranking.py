"""Finds the largest or smallest values along an axis. A NaN never beats a number."""

import math

import numpy as np

from opwright_runtime.arrays.dtypes import Array, to_numpy

from ..cpu.widening import widen

_MIN_LENGTH_TO_SELECT = 64
"""Shorter rows sort in less time than it takes to pick out the candidates."""


def arg_max(input: Array, dimension: Array, *, output_type: str) -> Array:
    indices = _replace_nan(input, -np.inf).argmax(int(dimension))
    return np.asarray(indices, to_numpy(output_type))


def arg_min(input: Array, dimension: Array, *, output_type: str) -> Array:
    indices = _replace_nan(input, np.inf).argmin(int(dimension))
    return np.asarray(indices, to_numpy(output_type))


def _replace_nan(x: Array, replacement: float) -> Array:
    x = widen(x)
    return np.where(np.isnan(x), replacement, x) if _has_nan(x) else x


def _has_nan(x: Array) -> bool:
    return x.dtype.kind == "f" and bool(np.isnan(x).any())


def top_k(
    input: Array, k: Array, *, sorted: bool, index_type: str
) -> tuple[Array, Array]:
    # Any order will do when `sorted` is false, so the sorted one serves for both.
    shape = (*input.shape[:-1], int(k))
    rows = input.reshape(math.prod(shape[:-1]), input.shape[-1])
    # ~ reverses the order of integers where - would overflow.
    keys = ~rows if input.dtype.kind in "iu" else -widen(rows)
    indices = _smallest_first(keys, int(k))
    values = np.take_along_axis(rows, indices, -1)
    return values.reshape(shape), indices.astype(to_numpy(index_type)).reshape(shape)


def _smallest_first(keys: Array, k: int) -> Array:
    """The indices of each row's k smallest keys; of equal keys, the earlier first."""
    if k == 0 or keys.shape[-1] < max(2 * k, _MIN_LENGTH_TO_SELECT) or _has_nan(keys):
        return np.argsort(keys, stable=True)[..., :k]
    threshold = np.partition(keys, k - 1)[..., k - 1 : k]
    smaller, tied = keys < threshold, keys == threshold
    places_left = k - smaller.sum(axis=-1, keepdims=True)
    chosen = smaller | (tied & (tied.cumsum(axis=-1) <= places_left))
    indices = np.nonzero(chosen)[1].reshape(len(keys), k)
    order = np.argsort(np.take_along_axis(keys, indices, -1), stable=True)
    return np.take_along_axis(indices, order, -1)
