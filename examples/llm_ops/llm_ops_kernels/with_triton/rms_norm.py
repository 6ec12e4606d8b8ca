"""RMS norm in Triton."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from .tiles import (
    Tiling,
    columns_from,
    for_each_band,
    load,
    own_band,
    own_tile,
    store,
)

# Each column's sum over the rows is split among at most this many programs.
MAX_PARTIAL_SUMS = 64


def rms_norm(
    x: Tensor, weight: Tensor, bias: Tensor | None, *, epsilon: float
) -> tuple[Tensor, Tensor]:
    y, rstd = torch.empty_like(x), x.new_empty(x.shape[:-1], dtype=torch.float32)
    for_each_band(_normalize, x, weight, bias, y, rstd[..., None], epsilon)
    return y, rstd


def rms_norm_grad(
    dy: Tensor, x: Tensor, weight: Tensor, rstd: Tensor
) -> tuple[Tensor, Tensor]:
    dx, rstd = torch.empty_like(x), rstd[..., None]
    for_each_band(_row_gradients, x, dy, weight, rstd, dx)
    # Atomic additions would need no buffer, but would differ from run to run.
    tiling = Tiling(x)
    count = min(tiling.down, MAX_PARTIAL_SUMS)
    sums = x.new_empty((count, len(weight)), dtype=torch.float32)
    tiling.launch(_weight_gradients, count * tiling.across, x, dy, rstd, sums)
    return dx, sums.sum(0).to(x.dtype)


@triton.jit
def _normalize(
    x, weight, bias, y, rstd, epsilon, ROWS: tl.constexpr, COLUMNS: tl.constexpr
):
    row = own_band(ROWS)
    squares = tl.full((ROWS, COLUMNS), 0, tl.float32)
    for first in range(0, x.width, COLUMNS):
        values = load(x, row, columns_from(first, COLUMNS))
        squares += values * values
    mean = tl.sum(squares, 1, keep_dims=True) / tl.maximum(x.width, 1)
    factor = tl.rsqrt(mean + epsilon)
    store(rstd, row, 0, factor)
    for first in range(0, x.width, COLUMNS):
        column = columns_from(first, COLUMNS)
        result = load(x, row, column) * factor * load(weight, 0, column)
        if bias is not None:
            result += load(bias, 0, column)
        store(y, row, column, result)


@triton.jit
def _row_gradients(x, dy, weight, rstd, dx, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    row = own_band(ROWS)
    factor = load(rstd, row, 0)
    products = tl.full((ROWS, COLUMNS), 0, tl.float32)
    for first in range(0, x.width, COLUMNS):
        column = columns_from(first, COLUMNS)
        scaled = load(dy, row, column) * load(weight, 0, column)
        products += scaled * (load(x, row, column) * factor)
    along_x = tl.sum(products, 1, keep_dims=True) / tl.maximum(x.width, 1)
    for first in range(0, x.width, COLUMNS):
        column = columns_from(first, COLUMNS)
        unit = load(x, row, column) * factor
        scaled = load(dy, row, column) * load(weight, 0, column)
        store(dx, row, column, (scaled - unit * along_x) * factor)


@triton.jit
def _weight_gradients(x, dy, rstd, sums, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    """Of `n` partial sums, sum `i` takes the bands `i`, `i + n`, `i + 2 * n` and so on."""
    first_row, column = own_tile(x, ROWS, COLUMNS)
    total = tl.full((ROWS, COLUMNS), 0, tl.float32)
    for skipped in range(0, x.height, sums.height * ROWS):
        row = first_row + skipped
        total += load(dy, row, column) * (load(x, row, column) * load(rstd, row, 0))
    index = tl.min(first_row) // ROWS
    store(sums, index, column, tl.sum(total, 0, keep_dims=True))
