"""A back end that numba compiles."""

import numba
import numpy as np

from .arrays import Array


def rms_norm(x: Array, weight: Array, bias: Array | None, *, epsilon: float) -> Array:
    if x.size == 0:
        return np.empty_like(x)
    rows = np.ascontiguousarray(x).reshape(-1, x.shape[-1])
    y = np.empty_like(rows)
    _normalize_rows(rows, np.ascontiguousarray(weight), epsilon, y)
    if bias is not None:
        y += bias
    return y.reshape(x.shape)


@numba.njit(cache=True)
def _normalize_rows(rows: Array, weight: Array, epsilon: float, y: Array) -> None:
    count, width = rows.shape
    for row in range(count):
        total = 0.0
        for column in range(width):
            total += rows[row, column] * rows[row, column]
        factor = 1 / np.sqrt(total / width + epsilon)
        for column in range(width):
            y[row, column] = rows[row, column] * factor * weight[column]
