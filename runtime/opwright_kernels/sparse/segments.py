"""Looks up the rows of a table, and combines those of each segment."""

import math

import numpy as np

from opwright_runtime.arrays.dtypes import Array

from ..cpu.jit import jit, readable


def segment_sum(
    data: Array, indices: Array, segment_ids: Array, *, sparse_gradient: bool
) -> Array:
    return _shaped_like(data, _sums(data, indices, segment_ids))


def segment_mean(
    data: Array, indices: Array, segment_ids: Array, *, sparse_gradient: bool
) -> Array:
    sums = _sums(data, indices, segment_ids)
    sums /= _divisors(segment_ids)
    return _shaped_like(data, sums)


def segment_sqrt_n(
    data: Array, indices: Array, segment_ids: Array, *, sparse_gradient: bool
) -> Array:
    sums = _sums(data, indices, segment_ids)
    sums /= np.sqrt(_divisors(segment_ids))
    return _shaped_like(data, sums)


def _divisors(segment_ids: Array) -> Array:
    """A column with the length of each segment, or 1 if it is empty."""
    return np.maximum(np.bincount(segment_ids), 1)[:, None]


def _shaped_like(data: Array, sums: Array) -> Array:
    return sums.astype(data.dtype, copy=False).reshape(len(sums), *data.shape[1:])


def _sums(data: Array, indices: Array, segment_ids: Array) -> Array:
    """A flat row for each segment, in 64 bits so that a long one stays accurate."""
    wide = np.int64 if data.dtype.kind in "iu" else np.float64
    if data.dtype not in (np.float32, np.float64) or not data.flags.c_contiguous:
        # The table may be huge, so only the rows in use are converted.
        data, indices = data[indices].astype(wide), np.arange(len(indices))
    width = math.prod(data.shape[1:])
    sums = np.zeros((int(segment_ids.max(initial=-1)) + 1, width), wide)
    rows, ids = (readable(x.astype(np.int64)) for x in (indices, segment_ids))
    _add_rows(readable(data.reshape(len(data), width)), rows, ids, sums)
    return sums


@jit
def _add_rows(table: Array, rows: Array, ids: Array, sums: Array) -> None:
    for at in range(len(rows)):
        row, total = table[rows[at]], sums[ids[at]]
        for column in range(len(row)):
            total[column] += row[column]
