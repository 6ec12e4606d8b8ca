"""Sums that stay accurate along any axis.

numpy adds pairwise only along a contiguous axis. Along any other it keeps a running
total in the input's dtype, which in float32 stops growing at 2**24.
"""

import math

import numpy as np

from opwright_runtime.arrays.dtypes import Array

from .blas import with_one_blas_thread
from .widening import widen

_BLOCK = 32
"""How many values BLAS adds in their own precision before float64 takes over."""
_MIN_SIZE_FOR_BLAS = 32_768
_BLAS_DTYPES = (np.dtype(np.float32), np.dtype(np.float64))
_ACCUMULATORS = {"i": np.int64, "u": np.uint64, "c": np.complex128}


def wide_sum(x: Array, axes: tuple[int, ...]) -> Array:
    """The sum in the widest dtype of its kind. `axes` are ascending, from the front."""
    if _suits_blas(x, axes):
        before, after = x.shape[: axes[0]], x.shape[axes[-1] + 1 :]
        stack = x.reshape(math.prod(before), -1, math.prod(after))
        if stack.shape[1] >= _BLOCK:
            return with_one_blas_thread(_sum_in_blocks, stack).reshape(before + after)
    return np.asarray(x.sum(axes, _ACCUMULATORS.get(x.dtype.kind, np.float64)))


def sum_by_id(slices: Array, ids: Array, count: int) -> Array:
    """For each id below `count`, the sum of its slices. 16-bit floats give float32."""
    values = widen(slices)
    sums = np.zeros((count, *slices.shape[1:]), values.dtype)
    width = math.prod(slices.shape[1:])
    # np.add.at has a quick loop for vectors alone.
    places = ids.astype(np.intp)[:, None] * width + np.arange(width)
    np.add.at(sums.reshape(-1), places.ravel(), values.ravel())
    return sums


def _suits_blas(x: Array, axes: tuple[int, ...]) -> bool:
    return (
        x.size >= _MIN_SIZE_FOR_BLAS
        and x.dtype in _BLAS_DTYPES
        and x.flags.c_contiguous
        and bool(axes)
        and axes[-1] - axes[0] == len(axes) - 1
    )


def _sum_in_blocks(stack: Array) -> Array:
    """Sums the middle of three axes, without converting every value to float64."""
    outer, length, inner = stack.shape
    whole = length - length % _BLOCK
    blocks = np.ones(_BLOCK, stack.dtype) @ stack[:, :whole].reshape(outer, _BLOCK, -1)
    total: Array = blocks.reshape(outer, -1, inner).sum(axis=1, dtype=np.float64)
    if whole < length:
        total += np.ones(length - whole, stack.dtype) @ stack[:, whole:]
    return total
