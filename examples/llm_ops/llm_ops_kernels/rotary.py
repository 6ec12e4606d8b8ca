"""The torch references of the rotary embedding."""

import torch
from torch import Tensor

from .tensors import halves, widen


def pairs(x: Tensor, interleaved: bool) -> tuple[Tensor, Tensor]:
    """Views of each pair's first and second value."""
    return (x[..., ::2], x[..., 1::2]) if interleaved else halves(x)


def rotary_embedding(
    x: Tensor, cos: Tensor, sin: Tensor, positions: Tensor | None, *, interleaved: bool
) -> None:
    rows = slice(x.shape[-2]) if positions is None else positions
    cos, sin = widen(cos[rows]), widen(sin[rows])
    first, second = pairs(x, interleaved)
    turned = first * cos - second * sin, second * cos + first * sin
    first[...], second[...] = turned


def rotary_embedding_grad(
    x: Tensor, cos: Tensor, sin: Tensor, positions: Tensor | None, *, interleaved: bool
) -> Tensor:
    dx = torch.clone(x)
    rotary_embedding(dx, cos, -sin, positions, interleaved=interleaved)
    return dx
