"""A back end that numba compiles."""

import math

import numba
import numpy as np

from .arrays import Array


def rms_norm(
    x: Array, weight: Array, bias: Array | None, *, epsilon: float
) -> tuple[Array, Array]:
    *batch, width = x.shape
    rows = np.ascontiguousarray(x).reshape(math.prod(batch), width)
    y, rstd = np.empty_like(rows), np.empty(len(rows), np.float32)
    _normalize_rows(rows, np.ascontiguousarray(weight), epsilon, y, rstd)
    if bias is not None:
        y += bias
    return y.reshape(x.shape), rstd.reshape(batch)


@numba.njit(cache=True)
def _normalize_rows(
    rows: Array, weight: Array, epsilon: float, y: Array, rstd: Array
) -> None:
    count, width = rows.shape
    for row in range(count):
        total = 0.0
        for column in range(width):
            total += rows[row, column] * rows[row, column]
        rstd[row] = 1 / np.sqrt(total / max(width, 1) + epsilon)
        for column in range(width):
            y[row, column] = rows[row, column] * rstd[row] * weight[column]
