"""SwiGLU in Triton."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from ..tensors import halves
from .tiles import for_each_tile, load, own_tile, store


def swiglu(x: Tensor) -> Tensor:
    gates, values = halves(x)
    y = x.new_empty(gates.shape)
    for_each_tile(_gate, y, gates, values)
    return y


def swiglu_grad(dy: Tensor, x: Tensor) -> Tensor:
    dx = torch.empty_like(x)
    for_each_tile(_gradients, dy, *halves(x), *halves(dx))
    return dx


@triton.jit
def _gate(y, gates, values, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    row, column = own_tile(y, ROWS, COLUMNS)
    gate = load(gates, row, column)
    store(y, row, column, gate * tl.sigmoid(gate) * load(values, row, column))


@triton.jit
def _gradients(
    dy, gates, values, dgates, dvalues, ROWS: tl.constexpr, COLUMNS: tl.constexpr
):
    row, column = own_tile(dy, ROWS, COLUMNS)
    gate, value = load(gates, row, column), load(values, row, column)
    sigmoid = tl.sigmoid(gate)
    passed = load(dy, row, column) * sigmoid
    store(dgates, row, column, passed * value * (1 + gate * (1 - sigmoid)))
    store(dvalues, row, column, passed * gate)
