"""Makes sure that a backward pass which repeats a call gets the forward call's result.

A checkpoint repeats calls, and so does a formula that draws a random mask again. If the
result differed, the gradients would belong to other values than those that made the loss.
"""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any, NoReturn

import torch

from ..calls.preference import pinned
from ..calls.state import Scope, Store, current_scope, in_scope
from ..errors import FailedPreconditionError
from . import private

in_formula = ContextVar("opwright_in_formula", default=False)
"""A stateful op that a gradient formula calls runs once, and may use its state."""

_MAX_SEEDS = 2**14
_backends_by_seed: OrderedDict[int, str] = OrderedDict()


@contextmanager
def same_backend_again(seed: int, chosen: str) -> Iterator[None]:
    """In a backward pass, prefers the back end that first drew from a seed.

    Another one may draw other numbers from it, and `use_backend` may have ended since.
    """
    first = _backends_by_seed.get(seed) if private.is_in_backward() else None
    if first is None:
        _backends_by_seed[seed] = chosen
        if len(_backends_by_seed) > _MAX_SEEDS:
            _backends_by_seed.popitem(last=False)
    token = pinned.set(first)
    try:
        yield
    finally:
        pinned.reset(token)


def guarding_state() -> AbstractContextManager[None]:
    """Refuses state in the block, if this is a recomputation."""
    if not private.is_in_backward() or in_formula.get():
        return nullcontext()
    # Every library's checkpoint turns autograd on, which a hook runs without.
    is_repeat = torch.is_grad_enabled() or private.is_in_checkpoint()
    return _refusing_state() if is_repeat else nullcontext()


def define_repeatable(
    library: Any, schema: str, real: Callable[..., Any], fake: Callable[..., Any]
) -> Any:
    """An operator that stands for a stateful one in a compiled checkpoint.

    PyTorch can't recompute an operator whose calls it keeps in order. This one has no
    order and no state. Its first argument is a random number, so that no two calls merge.
    """

    @private.untraced
    def without_state(_: Any, *args: Any) -> Any:
        with _refusing_state():
            return real(*args)

    name, _, rest = schema.partition("(")
    arguments = f"Tensor _nonce{'' if rest.startswith(')') else ', '}{rest}"
    tags = [torch.Tag.nondeterministic_seeded, torch.Tag.cudagraph_unsafe]
    name = library.define(f"_repeatable_{name}({arguments}", tags=tags)
    operator = getattr(getattr(torch.ops, library.ns), name).default
    library.impl(name, without_state, "CompositeExplicitAutograd")
    torch.library.register_fake(operator, lambda _, *args: fake(*args), lib=library)
    return torch.fx.node.has_side_effect(operator)  # so that an unused call stays


def _refusing_state() -> AbstractContextManager[None]:
    scope = Scope()
    scope.states, scope.resources = _Refusing(), current_scope().resources
    return in_scope(scope)


class _Refusing(Store):
    def get(self, key: Hashable, create: Callable[[], Any]) -> NoReturn:
        self.find(key)

    def find(self, key: Hashable) -> NoReturn:
        raise FailedPreconditionError(
            "the kernel uses its own state under a checkpoint, whose recomputation "
            "would not repeat its first result. For random numbers, give the spec "
            "`random: true` and draw from `context.seed`, with no seed attr set; "
            "otherwise call the op outside the checkpoint"
        )
