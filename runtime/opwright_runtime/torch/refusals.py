"""Errors of a backward pass, which must wait until that pass runs.

`torch.compile` traces the backward pass with the forward one, even if it will never
run, and gives every result a gradient, even if that will be zero.
"""

import torch
from torch import Tensor

from ..errors import UnimplementedError
from ..mixing import RUNTIME
from . import private


def refuse(grad: Tensor, op: str, message: str, unless_zero: bool) -> Tensor | None:
    """Raises now, or gives a traced zero that raises when it is computed."""
    if not private.is_fake(grad):
        _raise(grad, op, message, unless_zero)
        return None
    zero: Tensor = _when_run(grad, op, message, unless_zero)
    return zero


def _raise(grad: Tensor, op: str, message: str, unless_zero: bool) -> None:
    if not unless_zero or torch.func.debug_unwrap(grad).any():
        raise UnimplementedError(message, op=op)


@torch.library.custom_op(f"{RUNTIME.replace('.', '_')}::no_gradient", mutates_args=())
def _when_run(grad: Tensor, op: str, message: str, unless_zero: bool) -> Tensor:
    """It takes `grad` in any case, so that it can't move into the forward pass."""
    _raise(grad, op, message, unless_zero)
    return grad.new_zeros((), dtype=torch.float32)


@_when_run.register_fake
def _scalar(grad: Tensor, op: str, message: str, unless_zero: bool) -> Tensor:
    return grad.new_empty((), dtype=torch.float32)
