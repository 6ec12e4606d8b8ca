"""Lets users swap kernels for a scope."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType
from typing import Any, TypeAlias

from ..mixing import refuse_foreign
from ..model.linking import Kernel

Overrides: TypeAlias = Mapping[Any, Kernel]
"""Kernels by the `Op` whose own they replace."""

_overrides: ContextVar[Overrides] = ContextVar(
    "opwright_kernels", default=MappingProxyType({})
)
current_overrides = _overrides.get


def op_of(owner: object, what: str = "op") -> Any:
    """The `Op` behind a generated class or function."""
    refuse_foreign(owner)
    op = getattr(owner, "_op", None)
    if op is None:
        raise TypeError(f"{what} must be an op's class or function, got {owner!r}")
    return op


def without_override(op: Any, kernel: Kernel, /, *inputs: Any, **attrs: Any) -> Any:
    """Runs an override of `op`, which gets the op's own kernel if it calls the op."""
    others = {key: value for key, value in _overrides.get().items() if key is not op}
    token = _overrides.set(others)
    try:
        return kernel(*inputs, **attrs)
    finally:
        _overrides.reset(token)


@contextmanager
def override_kernels(kernels: Mapping[Any, Kernel]) -> Iterator[None]:
    """Run other kernels inside the block, in direct calls and in sessions.

    A key is an op's class or its function. The swap holds for the current thread or
    task, and for every dtype that the spec allows.
    """
    replaced = dict(_overrides.get())
    for key, kernel in kernels.items():
        op = op_of(key, "a key")
        if not callable(kernel):
            raise TypeError(
                f"the kernel for {op.name} must be callable, got {kernel!r}"
            )
        replaced[op] = kernel
    token = _overrides.set(replaced)
    try:
        yield
    finally:
        _overrides.reset(token)
