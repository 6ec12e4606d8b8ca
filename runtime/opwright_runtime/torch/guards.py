"""Makes a kernel's memory faults show in the generated tests.

PyTorch's allocator often hands out zeros, or an earlier run's right result, and leaves
room after a tensor. That hides an element that isn't written, and a missing mask.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

import torch
from torch import Tensor

from .adapter import has_data

_FACTORIES = {
    torch: ("empty", "empty_like", "empty_strided", "zeros", "zeros_like"),
    Tensor: ("new_empty", "new_zeros"),
}
_GUARD_BYTES = 2**16
_GUARD = 0x5A
"""As a float, these bytes are large but finite, and so harmless in a lane that is unused."""
_UNWRITTEN = 0xFF
"""As a float, these bytes are NaN."""
_empty = torch.empty
_watches: list[list[tuple[Tensor, str]]] = []
"""For each open block, the guard bands made in it, and what each one follows."""


@contextmanager
def watched_memory() -> Iterator[None]:
    """The factories are replaced, since no torch mode is active inside an operator."""
    guards: list[tuple[Tensor, str]] = []
    with ExitStack() as stack:
        _watches.append(guards)
        stack.callback(_watches.pop)
        for (owner, name), guarded in _REPLACEMENTS.items():
            stack.enter_context(mock.patch.object(owner, name, guarded))
        yield
    for guard, description in guards:
        if guard.min() != _GUARD or guard.max() != _GUARD:
            raise AssertionError(f"the kernel wrote past the end of {description}")


def _guarded(factory: Callable[..., Tensor], filler: int) -> Callable[..., Tensor]:
    def make(*args: Any, **kwargs: Any) -> Tensor:
        plain = factory(*args, **kwargs)
        # A module that is imported in the block may keep this function.
        if torch.compiler.is_compiling() or not _watches or "out" in kwargs:
            return plain
        is_dense = type(plain) is Tensor and plain.layout is torch.strided
        is_special = any(map(kwargs.get, ("requires_grad", "pin_memory")))
        if not is_dense or is_special or not (has_data(plain) and plain.numel()):
            return plain
        try:
            size = plain.untyped_storage().nbytes()
        except NotImplementedError:  # inside a transform of torch.func
            return plain
        memory = _empty(size + _GUARD_BYTES, dtype=torch.uint8, device=plain.device)
        memory[:size] = filler
        memory[size:] = _GUARD
        description = f"a {plain.dtype} tensor of {[*plain.shape]}"
        _watches[-1].append((memory[size:], description))
        return plain.set_(memory.untyped_storage(), 0, plain.shape, plain.stride())

    return make


_REPLACEMENTS = {
    (owner, name): _guarded(getattr(owner, name), _UNWRITTEN if "empty" in name else 0)
    for owner, names in _FACTORIES.items()
    for name in names
}
