"""Sorting values into bins."""

from collections.abc import Sequence

import numpy as np

from opwright_runtime.arrays.dtypes import Array


def bucketize(input: Array, *, boundaries: Sequence[float]) -> Array:
    compared = np.float64 if input.dtype == np.float64 else np.float32
    edges = np.array(boundaries, np.float32).astype(compared)
    return np.asarray(edges.searchsorted(input.astype(compared), "right"), np.int32)


def dense_bincount(
    input: Array, size: Array, weights: Array, *, binary_output: bool
) -> Array:
    count, length = np.atleast_2d(input).shape
    rows, shape = np.repeat(np.arange(count), length), (count, int(size))
    counts = count_in_bins(shape, rows, input.ravel(), weights, binary_output)
    return counts.reshape(*input.shape[:-1], int(size))


def count_in_bins(
    shape: tuple[int, int], rows: Array, bins: Array, weights: Array, is_binary: bool
) -> Array:
    counts = np.zeros(shape, weights.dtype)
    is_counted = bins < shape[1]
    places = rows[is_counted], bins[is_counted]
    if is_binary:
        counts[places] = 1
    else:
        np.add.at(counts, places, weights.ravel()[is_counted] if weights.size else 1)
    return counts
