"""Convolution of each channel on its own, vectorised across the channels."""

from typing import Any

import numpy as np

from opwright_runtime.arrays.dtypes import Array

from ..cpu.jit import COMPILES, inline, jit, readable
from ..cpu.memory import allocate_aligned
from ..cpu.spinning import shared
from ..cpu.threads import run_spans
from ..cpu.vectors import LANES, add, load, multiply_add, spread
from .epilogue import Finish, finish_block, finish_vector
from .filters import lay_out
from .windows import Windows

_ZERO: Any = np.int64(0)  # for a literal, numba would compile the callee once more


class DepthwiseSums:
    """The sums of a convolution with one input channel per group, and nothing empty."""

    def __init__(
        self, shape: tuple[int, ...], filter: Array, down: Windows, across: Windows
    ) -> None:
        self._down, self._across = down, across
        self._aligned = lay_out(filter, _align)
        self._weights = self._aligned.array
        depth = self._weights.shape[1]
        self._multiplier = depth // shape[3]
        self._padding = readable(np.zeros(depth, filter.dtype))
        suits_vectors = COMPILES and filter.dtype == np.float32 and depth >= LANES
        is_3x3 = down.taps == across.taps == 3
        self._kernel = _convolve_3x3 if is_3x3 and suits_vectors else _convolve

    def __call__(self, images: Array, sums: Array, finish: Finish) -> None:
        if self._multiplier > 1:
            images = readable(images.repeat(self._multiplier, axis=3))
        run_spans(
            self._kernel,
            len(images) * self._down.number,
            sums.size * (1 + len(self._weights) // 3),
            *(images, self._weights, self._padding, self._down, self._across, sums),
            *finish,
        )


def _align(filter: Array) -> Array:
    """A row of weights for each tap."""
    weights = allocate_aligned(filter.shape, filter.dtype)
    weights[...] = filter
    return readable(weights.reshape(filter.shape[0] * filter.shape[1], -1))


@inline
def _pixel(image: Array, y: int, x: int, padding: Array) -> Array:
    inside = 0 <= y < image.shape[0] and 0 <= x < image.shape[1]
    channels: Array = image[y, x] if inside else padding
    return channels


@jit
def _convolve(
    first_row: int,
    last_row: int,
    board: int,
    images: Array,
    weights: Array,
    padding: Array,
    down: Windows,
    across: Windows,
    sums: Array,
    bias: Array,
    residual: Array,
    low: float,
    high: float,
) -> None:
    if shared(board, last_row):
        return
    depth = sums.shape[1]
    for row in range(first_row, last_row):
        image = images[row // down.number]
        top = down.first + row % down.number * down.stride
        start = row * across.number
        for column in range(across.number):
            left = across.first + column * across.stride
            total = sums[start + column]
            for c in range(depth):
                total[c] = 0
            for tap_y in range(down.taps):
                y = top + tap_y * down.dilation
                for tap_x in range(across.taps):
                    pixel = _pixel(image, y, left + tap_x * across.dilation, padding)
                    weight = weights[tap_y * across.taps + tap_x]
                    for c in range(depth):
                        total[c] += pixel[c] * weight[c]
        stop = start + across.number
        finish_block(sums, start, stop, _ZERO, depth, bias, residual, low, high)


@jit
def _convolve_3x3(
    first_row: int,
    last_row: int,
    board: int,
    images: Array,
    weights: Array,
    padding: Array,
    down: Windows,
    across: Windows,
    sums: Array,
    bias: Array,
    residual: Array,
    low: float,
    high: float,
) -> None:
    """As `_convolve`, with all nine taps in one loop so the sum stays in registers."""
    if shared(board, last_row):
        return
    depth = sums.shape[1]
    zero, lowest, highest = spread(0), spread(low), spread(high)
    for row in range(first_row, last_row):
        image = images[row // down.number]
        y0 = down.first + row % down.number * down.stride
        y1, y2 = y0 + down.dilation, y0 + 2 * down.dilation
        start = row * across.number
        for column in range(across.number):
            x0 = across.first + column * across.stride
            x1, x2 = x0 + across.dilation, x0 + 2 * across.dilation
            p0, p1 = _pixel(image, y0, x0, padding), _pixel(image, y0, x1, padding)
            p2, p3 = _pixel(image, y0, x2, padding), _pixel(image, y1, x0, padding)
            p4, p5 = _pixel(image, y1, x1, padding), _pixel(image, y1, x2, padding)
            p6, p7 = _pixel(image, y2, x0, padding), _pixel(image, y2, x1, padding)
            p8 = _pixel(image, y2, x2, padding)
            for panel in range(0, depth, LANES):
                c = min(panel, depth - LANES)  # the last vector may overlap
                upper = _add_taps(p0, p1, p2, c, weights, c, depth, zero)
                middle = _add_taps(p3, p4, p5, c, weights, c + 3 * depth, depth, zero)
                lower = _add_taps(p6, p7, p8, c, weights, c + 6 * depth, depth, zero)
                at = (start + column) * depth + c
                ends = (load(bias, c), lowest, highest)
                finish_vector(add(add(upper, middle), lower), sums, at, residual, ends)


@inline
def _add_taps(
    first: Array,
    second: Array,
    third: Array,
    channel: int,
    weights: Array,
    at: int,
    depth: int,
    total: Any,
) -> Any:
    total = multiply_add(load(first, channel), load(weights, at), total)
    total = multiply_add(load(second, channel), load(weights, at + depth), total)
    return multiply_add(load(third, channel), load(weights, at + 2 * depth), total)
