"""Reads and writes tensors of any rank and strides, one tile at a time.

A kernel sees each tensor as a `Matrix`: the last axis gives the columns, and the other
axes together give the rows. A tile is `ROWS` by `COLUMNS` elements of that matrix.
"""

import math
from typing import Any, NamedTuple

import torch
import triton
import triton.language as tl
from torch import Tensor

TILE_ELEMENTS = 4096
MAX_COLUMNS = 1024


class Matrix(NamedTuple):
    start: Tensor
    height: int
    width: int
    column_stride: int
    # Of the axes that give the rows, from the innermost to the outermost.
    sizes: tuple[int, ...]
    strides: tuple[int, ...]

    @staticmethod
    def of(x: Tensor) -> "Matrix":
        x = torch.atleast_2d(x)
        width, *sizes = reversed(x.shape)
        column_stride, *strides = reversed(x.stride())
        return Matrix(x, math.prod(sizes), width, column_stride, (*sizes,), (*strides,))


class Tiling:
    """The tiles that cover a tensor: `down` by `across` of them."""

    def __init__(self, x: Tensor) -> None:
        _, height, width, *_ = Matrix.of(x)
        self._x = x
        self._columns = min(triton.next_power_of_2(max(width, 1)), MAX_COLUMNS)
        self._rows = min(
            triton.next_power_of_2(max(height, 1)), TILE_ELEMENTS // self._columns
        )
        self.down = triton.cdiv(height, self._rows)
        self.across = triton.cdiv(width, self._columns)

    def launch(self, kernel: Any, programs: int, *args: Any) -> None:
        args = (*(Matrix.of(x) if isinstance(x, Tensor) else x for x in args),)
        with torch.cuda.device_of(self._x):
            kernel[(programs,)](*args, ROWS=self._rows, COLUMNS=self._columns)


def for_each_tile(kernel: Any, x: Tensor, *args: Any) -> None:
    """Runs one program for each tile of `x`, the kernel's first argument."""
    tiling = Tiling(x)
    tiling.launch(kernel, tiling.down * tiling.across, x, *args)


def for_each_band(kernel: Any, x: Tensor, *args: Any) -> None:
    """Runs one program for each `ROWS` rows of `x`. It loops over the columns itself."""
    tiling = Tiling(x)
    tiling.launch(kernel, tiling.down, x, *args)


@triton.jit
def rows_from(first, ROWS: tl.constexpr):
    return first + tl.arange(0, ROWS).to(tl.int64)[:, None]


@triton.jit
def columns_from(first, COLUMNS: tl.constexpr):
    return first + tl.arange(0, COLUMNS).to(tl.int64)[None, :]


@triton.jit
def own_band(ROWS: tl.constexpr):
    """The rows of this program. Indices are int64, as logits pass 2**31 elements."""
    return rows_from(tl.program_id(0).to(tl.int64) * ROWS, ROWS)


@triton.jit
def own_tile(x, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    """The rows and the columns of this program."""
    program, across = tl.program_id(0).to(tl.int64), (x.width + COLUMNS - 1) // COLUMNS
    row = rows_from(program // across * ROWS, ROWS)
    return row, columns_from(program % across * COLUMNS, COLUMNS)


@triton.jit
def _locate(x, row, column):
    """The elements' addresses, and which of them lie inside the matrix."""
    origin = tl.full((1, 1), 0, tl.int64)  # makes a tile of a plain number
    row, column = origin + row, origin + column
    inside = (row < x.height) & (column < x.width)
    start = x.start
    for axis in tl.static_range(len(x.sizes)):
        start += row % x.sizes[axis] * x.strides[axis]
        row = row // x.sizes[axis]
    return start + column * x.column_stride, inside


@triton.jit
def load(x, row, column):
    """Gives 0 outside the matrix, and floats as float32."""
    addresses, inside = _locate(x, row, column)
    values = tl.load(addresses, inside, 0)
    if values.dtype.is_floating():
        values = values.to(tl.float32)
    return values


@triton.jit
def store(x, row, column, values):
    addresses, inside = _locate(x, row, column)
    if addresses.dtype.element_ty == tl.bfloat16:
        values = _to_bfloat16(values)
    tl.store(addresses, values, inside)


@triton.jit
def _to_bfloat16(values):
    """Rounds to the nearest, ties to even. The cast of Triton's interpreter truncates."""
    bits = values.to(tl.uint32, bitcast=True)
    rounded = (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16
    rounded = tl.where(values == values, rounded, 0x7FC0)  # NaN must stay NaN
    return rounded.to(tl.uint16).to(tl.bfloat16, bitcast=True)
