"""What a convolution does to its sums while they are still in the cache."""

import math
from typing import Any, NamedTuple

from opwright_runtime.arrays.dtypes import Array

from ..cpu.jit import inline, jit, unsigned
from ..cpu.vectors import add, clamp, load_like, store


class Epilogue(NamedTuple):
    """`clamp(sum + bias + residual, low, high)`, for floats. NaN passes through."""

    bias: Array | None = None
    """One value per output channel, or one for all."""
    low: float = -math.inf
    high: float = math.inf


class Finish(NamedTuple):
    """An epilogue as compiled code takes it, all in the dtype of the sums."""

    bias: Array
    residual: Array
    """Flat, and empty if there is none."""
    low: Any
    high: Any


@jit
def finish_block(
    sums: Array,
    top: int,
    bottom: int,
    left: int,
    right: int,
    bias: Array,
    residual: Array,
    low: float,
    high: float,
) -> None:
    """Apply a `Finish` to `sums[top:bottom, left:right]`, of pixels by channels."""
    for pixel in range(top, bottom):
        row, start = sums[pixel], pixel * sums.shape[1]
        for step in range(right - left):
            channel = unsigned(left + step)
            value = row[channel] + bias[channel]
            if residual.size:
                value += residual[unsigned(start + left + step)]
            value = low if value < low else value
            row[channel] = high if value > high else value


@inline
def finish_vector(total: Any, sums: Array, at: int, residual: Array, ends: Any) -> None:
    """Apply a `Finish` and store. `ends` are its bias, low and high as vectors."""
    bias, low, high = ends
    total = add(total, bias)
    if residual.size:
        total = add(total, load_like(residual, at, total))
    store(sums, at, clamp(total, low, high))
