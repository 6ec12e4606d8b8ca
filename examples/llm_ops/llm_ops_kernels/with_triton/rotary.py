"""The rotary embedding in Triton."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from ..rotary import pairs
from .tiles import for_each_tile, load, own_tile, store


def rotary_embedding(
    x: Tensor, cos: Tensor, sin: Tensor, positions: Tensor | None, *, interleaved: bool
) -> None:
    _turn_into(x, x, cos, sin, positions, interleaved, 1.0)


def rotary_embedding_grad(
    x: Tensor, cos: Tensor, sin: Tensor, positions: Tensor | None, *, interleaved: bool
) -> Tensor:
    dx = torch.empty_like(x)
    _turn_into(dx, x, cos, sin, positions, interleaved, -1.0)
    return dx


def _turn_into(
    y: Tensor,
    x: Tensor,
    cos: Tensor,
    sin: Tensor,
    positions: Tensor | None,
    interleaved: bool,
    direction: float,
) -> None:
    views = *pairs(x, interleaved), *pairs(y, interleaved)
    for_each_tile(_turn, *views, cos, sin, positions, x.shape[-2], direction)


@triton.jit
def _turn(
    firsts,
    seconds,
    new_firsts,
    new_seconds,
    cosines,
    sines,
    positions,
    tokens,
    direction,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
):
    row, column = own_tile(firsts, ROWS, COLUMNS)
    position = row % tokens
    if positions is not None:
        position = load(positions, 0, position)
    cos = load(cosines, position, column)
    sin = load(sines, position, column) * direction
    first, second = load(firsts, row, column), load(seconds, row, column)
    store(new_firsts, row, column, first * cos - second * sin)
    store(new_seconds, row, column, second * cos + first * sin)
