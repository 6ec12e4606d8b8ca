"""Sorting values into bins."""

from collections.abc import Sequence

import numpy as np

from opwright_runtime.dtypes import Array


def bucketize(input: Array, *, boundaries: Sequence[float]) -> Array:
    compared = np.float64 if input.dtype == np.float64 else np.float32
    edges = np.array(boundaries, np.float32).astype(compared)
    return np.asarray(edges.searchsorted(input.astype(compared), "right"), np.int32)


def dense_bincount(
    input: Array, size: Array, weights: Array, *, binary_output: bool
) -> Array:
    rows = np.atleast_2d(input)
    counts = np.zeros((len(rows), int(size)), weights.dtype)
    is_counted = rows < size
    places = is_counted.nonzero()[0], rows[is_counted]
    if binary_output:
        counts[places] = 1
    else:
        added = weights.reshape(rows.shape)[is_counted] if weights.size else 1
        np.add.at(counts, places, added)
    return counts.reshape(*input.shape[:-1], int(size))
