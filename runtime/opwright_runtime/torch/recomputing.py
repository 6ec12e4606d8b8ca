"""Refuses a kernel's own state while a checkpoint computes its forward pass again.

The state has moved on since the first pass, so the gradients would belong to other
values than those that made the loss.
"""

import sys
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from typing import Any, NoReturn

import torch

from ..calls.state import Scope, Store, current_scope, in_scope
from ..errors import FailedPreconditionError
from . import private

in_formula = ContextVar("opwright_in_formula", default=False)
"""A stateful op that a gradient formula calls runs once, and may use its state."""


def guarding_state() -> AbstractContextManager[None]:
    if not _is_recomputing():
        return nullcontext()
    scope = Scope()
    scope.states, scope.resources = _Refusing(), current_scope().resources
    return in_scope(scope)


def _is_recomputing() -> bool:
    if not private.is_in_backward() or in_formula.get():
        return False
    if torch.is_grad_enabled():  # as every library's checkpoint has it, unlike a hook
        return True
    frame: Any = sys._getframe()
    while frame is not None and not private.starts_backward(frame):
        if frame.f_globals.get("__name__") == "torch.utils.checkpoint":
            return True
        frame = frame.f_back
    return False


class _Refusing(Store):
    def get(self, key: Hashable, create: Callable[[], Any]) -> NoReturn:
        self.find(key)

    def find(self, key: Hashable) -> NoReturn:
        raise FailedPreconditionError(
            "the kernel uses its own state while a checkpoint recomputes it, so it "
            "would not repeat its first result. For random numbers, give the spec "
            "`random: true` and draw from `context.seed`, with no seed attr set; "
            "otherwise call the op outside the checkpoint"
        )
