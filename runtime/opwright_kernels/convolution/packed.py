"""The usual float32 convolution, straight from the images and with the filter packed.

BLAS would pack both for every product, and the epilogue would be a second pass. Here
the sums of six pixels and a panel of channels stay in registers until they are finished.
Each is added up in the filter's order, so the result depends neither on how work is
shared nor on how wide a panel is.
"""

from typing import Any

import numpy as np

from opwright_runtime.arrays.dtypes import Array

from ..cpu.jit import COMPILES, inline, jit, readable, unsigned
from ..cpu.memory import allocate_aligned
from ..cpu.spinning import shared
from ..cpu.threads import run_spans
from ..cpu.vectors import (
    LANES,
    load,
    load_like,
    multiply_add,
    prefetch,
    registers,
    spread_like,
    store,
    zeros,
)
from .epilogue import Finish, finish_vector
from .filters import lay_out
from .windows import Windows

_ROWS = 6
_TIME_PER_COLUMN = {1: 1.5, 2: 1.1, 4: 1.0}
"""By the vectors in a panel's row. With few sums, each product waits for the last."""
_MAX_PANEL_BYTES = 640 * 1024  # to stay in the level 2 cache
_GROUPS_PER_BLOCK = 10  # a block's pixels stay in the cache while each panel passes
_MAX_PADDING_GROWTH = 16
_PRODUCTS_PER_VALUE = 8  # how many take as long as streaming one value


def can_pack(
    shape: tuple[int, ...], filter: Array, down: Windows, across: Windows
) -> bool:
    padded = _padded_size(shape[1], down) * _padded_size(shape[2], across)
    return (
        COMPILES
        and filter.dtype == np.float32
        and filter.shape[2] == shape[3]
        and filter.shape[3] >= LANES
        and padded <= _MAX_PADDING_GROWTH * shape[1] * shape[2]
    )


class PackedSums:
    """The sums of a convolution that `can_pack`, with nothing empty in it."""

    def __init__(
        self, shape: tuple[int, ...], filter: Array, down: Windows, across: Windows
    ) -> None:
        batch, _, _, channels = shape
        height, width = _padded_size(shape[1], down), _padded_size(shape[2], across)
        self._padded_shape = (batch, height, width, channels)
        self._corner = (max(-down.first, 0), max(-across.first, 0))
        line = width * channels
        skipped = max(down.first, 0) * line + max(across.first, 0) * channels
        self._origins = skipped + _offsets(
            (batch, height * line),
            (down.number, down.stride * line),
            (across.number, across.stride * channels),
        )
        # A run is a stretch of a window that lies together in memory.
        runs = 1 if across.dilation == 1 else across.taps
        self._runs = _offsets(
            (down.taps, down.dilation * line), (runs, across.dilation * channels)
        )
        self._panels = lay_out(filter, _pack)
        self._width = (0,) * (self._panels.array.shape[2] // LANES)
        groups = -(-len(self._origins) // _ROWS)
        self._blocks = -(-groups // _GROUPS_PER_BLOCK)
        self._work = len(self._origins) * (
            filter.size // _PRODUCTS_PER_VALUE + filter.shape[3]
        )

    def __call__(self, images: Array, sums: Array, finish: Finish) -> None:
        if images.shape != self._padded_shape:
            padded = allocate_aligned(self._padded_shape, images.dtype)
            rows = padded.shape[0] * padded.shape[1]
            run_spans(_pad, rows, 4 * padded.size, images, *self._corner, padded)
            images = readable(padded)
        panels = self._panels.array
        run_spans(
            _convolve,
            self._blocks * len(panels),
            self._work,
            *(self._blocks, images.ravel(), self._origins, self._runs, panels),
            *(self._width, sums, *finish),
        )


def _padded_size(size: int, axis: Windows) -> int:
    reach = (axis.number - 1) * axis.stride + (axis.taps - 1) * axis.dilation + 1
    return max(reach + max(axis.first, 0), size + max(-axis.first, 0))


def _offsets(*axes: tuple[int, int]) -> Array:
    """The offset of each point in a grid, from each axis's count and step."""
    steps = (np.arange(count) * (step if count > 1 else 0) for count, step in axes)
    return np.ravel(sum(np.ix_(*steps)))


def _pack(filter: Array) -> Array:
    """Panels of columns. The last overlaps its neighbour rather than fall short."""
    matrix = filter.reshape(-1, filter.shape[3])
    length, depth = matrix.shape
    columns = _panel_columns(length, depth)
    panels = allocate_aligned((-(-depth // columns), length, columns), matrix.dtype)
    run_spans(_copy_panels, length, matrix.size, matrix, panels)
    return readable(panels)


def _panel_columns(length: int, depth: int) -> int:
    """The registers must hold six rows of sums and one of weights."""
    times = {}
    for vectors, time in _TIME_PER_COLUMN.items():
        columns = vectors * LANES
        fits = (_ROWS + 1) * vectors < registers() and columns <= depth
        if vectors == 1 or (fits and 4 * length * columns <= _MAX_PANEL_BYTES):
            times[columns] = -(-depth // columns) * columns * time
    return min(times, key=times.__getitem__)


@jit
def _copy_panels(
    first: int, last: int, board: int, matrix: Array, panels: Array
) -> None:
    if shared(board, last):
        return
    count, length, columns = panels.shape
    depth = matrix.shape[1]
    for top in range(first, last, LANES):
        for panel in range(count):
            left = min(panel * columns, depth - columns)
            for row in range(top, min(top + LANES, last)):
                source, target = row * depth + left, (panel * length + row) * columns
                for column in range(0, columns, LANES):
                    store(panels, target + column, load(matrix, source + column))


@jit
def _pad(
    first: int, last: int, board: int, images: Array, top: int, left: int, padded: Array
) -> None:
    if shared(board, last):
        return
    _, height, width, channels = images.shape
    line, padded_line = width * channels, padded.shape[2] * channels
    source, target = images.flat, padded.flat
    for row in range(first, last):
        image, y = row // padded.shape[1], row % padded.shape[1] - top
        start, stop = (
            (left * channels, left * channels + line) if 0 <= y < height else (0, 0)
        )
        origin, at = (image * height + y) * line - start, row * padded_line
        for step in range(start):
            target[at + step] = 0
        for step in range(start, stop):
            target[at + step] = source[origin + step]
        for step in range(stop, padded_line):
            target[at + step] = 0


@jit
def _convolve(
    first: int,
    last: int,
    board: int,
    blocks: int,
    images: Array,
    origins: Array,
    runs: Array,
    panels: Array,
    width: tuple[int, ...],
    sums: Array,
    bias: Array,
    residual: Array,
    low: float,
    high: float,
) -> None:
    """Each item is one block of pixels times one panel."""
    if shared(board, last):
        return
    pixels, depth = sums.shape
    count, length, _ = panels.shape
    columns, zero = LANES * len(width), zeros(width)
    groups, run_length = -(-pixels // _ROWS), length // runs.size
    for item in range(first, last):
        block, panel = item // count, item % count
        left = min(panel * columns, depth - columns)
        limits = spread_like(low, zero), spread_like(high, zero)
        ends = (load_like(bias, left, zero), limits[0], limits[1])
        start, stop = groups * block // blocks, groups * (block + 1) // blocks
        # A large filter comes from memory, so the next panel is fetched during this one.
        ahead, pace = (panel + 1) * length * columns, -(-columns // (stop - start))
        for group in range(start, stop):
            # Past the end, the last pixel is computed again.
            p0, end = group * _ROWS, pixels - 1
            p1, p2, p3 = min(p0 + 1, end), min(p0 + 2, end), min(p0 + 3, end)
            p4, p5 = min(p0 + 4, end), min(p0 + 5, end)
            s0 = s1 = s2 = s3 = s4 = s5 = zero
            at = panel * length * columns
            for run in runs:
                a0, a1, a2 = origins[p0] + run, origins[p1] + run, origins[p2] + run
                a3, a4, a5 = origins[p3] + run, origins[p4] + run, origins[p5] + run
                for k in range(run_length):
                    weights = load_like(panels, at + k * columns, zero)
                    prefetch(panels, ahead)
                    ahead += pace
                    s0 = _add_products(images, a0 + k, weights, s0)
                    s1 = _add_products(images, a1 + k, weights, s1)
                    s2 = _add_products(images, a2 + k, weights, s2)
                    s3 = _add_products(images, a3 + k, weights, s3)
                    s4 = _add_products(images, a4 + k, weights, s4)
                    s5 = _add_products(images, a5 + k, weights, s5)
                at += run_length * columns
            finish_vector(s0, sums, p0 * depth + left, residual, ends)
            finish_vector(s1, sums, p1 * depth + left, residual, ends)
            finish_vector(s2, sums, p2 * depth + left, residual, ends)
            finish_vector(s3, sums, p3 * depth + left, residual, ends)
            finish_vector(s4, sums, p4 * depth + left, residual, ends)
            finish_vector(s5, sums, p5 * depth + left, residual, ends)


@inline
def _add_products(images: Array, at: int, weights: Any, sums: Any) -> Any:
    return multiply_add(spread_like(images[unsigned(at)], sums), weights, sums)
