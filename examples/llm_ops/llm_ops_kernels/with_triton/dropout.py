"""Dropout in Triton."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from opwright_runtime import KernelContext

from .tiles import for_each_tile, load, own_tile, store


def dropout(context: KernelContext, x: Tensor, *, p: float) -> Tensor:
    y = torch.empty_like(x)
    for_each_tile(_drop, x, y, context.seed, p, 1 / (1 - p))
    return y


@triton.jit(do_not_specialize=["seed"])
def _drop(x, y, seed, p, scale, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    row, column = own_tile(x, ROWS, COLUMNS)
    # By index and not by address, since the gradient may have other strides than x.
    draws = tl.rand(seed, row * x.width + column)
    store(y, row, column, tl.where(draws >= p, load(x, row, column) * scale, 0.0))
