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


@contextmanager
def watched_memory() -> Iterator[None]:
    """The factories are replaced, since no torch mode is active inside an operator."""
    guards: list[tuple[Tensor, str]] = []
    with ExitStack() as patches:
        for owner, names in _FACTORIES.items():
            for name in names:
                guarded = _guarded(getattr(owner, name), "empty" in name, guards)
                patches.enter_context(mock.patch.object(owner, name, guarded))
        yield
    for guard, description in guards:
        if guard.min() != _GUARD or guard.max() != _GUARD:
            raise AssertionError(f"the kernel wrote past the end of {description}")


def _guarded(
    factory: Callable[..., Tensor], is_empty: bool, guards: list[tuple[Tensor, str]]
) -> Callable[..., Tensor]:
    def make(*args: Any, **kwargs: Any) -> Tensor:
        plain = factory(*args, **kwargs)
        is_dense = type(plain) is Tensor and plain.layout is torch.strided
        has_own_memory = is_dense and not plain.is_meta and plain.numel()
        is_special = any(map(kwargs.get, ("requires_grad", "pin_memory")))
        if not has_own_memory or is_special or "out" in kwargs:
            return plain
        try:
            size = plain.untyped_storage().nbytes()
        except NotImplementedError:  # inside a transform of torch.func
            return plain
        memory = _empty(size + _GUARD_BYTES, dtype=torch.uint8, device=plain.device)
        memory[:size] = _UNWRITTEN if is_empty else 0
        memory[size:] = _GUARD
        guards.append((memory[size:], f"a {plain.dtype} tensor of {[*plain.shape]}"))
        return plain.set_(memory.untyped_storage(), 0, plain.shape, plain.stride())

    return make
