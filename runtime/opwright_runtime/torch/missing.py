"""Stands in for a gradient that has no formula, while a backward pass is traced.

`torch.compile` traces that pass with the forward one, even if it will never run. So the
error must wait until it does.
"""

import torch
from torch import Tensor

from ..errors import UnimplementedError
from ..mixing import RUNTIME


def failing_gradient(
    grad: Tensor, op: str, name: str, dtype: torch.dtype, shape: torch.Size
) -> Tensor:
    """It depends on `grad`, so that it can't move into the forward pass."""
    scalar: Tensor = _fail(grad, op, name, dtype)
    return scalar.expand(shape)


@torch.library.custom_op(f"{RUNTIME.replace('.', '_')}::no_gradient", mutates_args=())
def _fail(grad: Tensor, op: str, name: str, dtype: torch.dtype) -> Tensor:
    raise UnimplementedError(f"the spec has no gradient formula for {name}", op=op)


@_fail.register_fake
def _scalar(grad: Tensor, op: str, name: str, dtype: torch.dtype) -> Tensor:
    return grad.new_empty((), dtype=dtype)
