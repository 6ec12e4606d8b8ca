"""Finds the functions that specs name, and lets users swap kernels for a scope."""

import importlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import Context, ContextVar
from functools import partial, reduce
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np

from .errors import UnimplementedError

if TYPE_CHECKING:
    from .op import Op

Kernel: TypeAlias = Callable[..., Any]
_Kernel = TypeVar("_Kernel", bound=Kernel)

_QUIET = Context()
_QUIET.run(np.seterr, all="ignore")

_overrides: ContextVar[Mapping["Op[Any]", Kernel]] = ContextVar(
    "opwright_kernels", default=MappingProxyType({})
)
current_overrides = _overrides.get


def load_function(reference: str) -> Kernel:
    """The function that `package.module:name` names."""
    module, _, name = reference.partition(":")
    try:
        found: Any = reduce(getattr, name.split("."), importlib.import_module(module))
    except (ImportError, AttributeError) as error:
        raise UnimplementedError(f"cannot load {reference}: {error}") from error
    if not callable(found):
        raise UnimplementedError(f"{reference} is not a function")
    function: Kernel = found
    return function


def never_warns(kernel: _Kernel) -> _Kernel:
    """Marks a kernel that does no arithmetic on floats, which `quiet` can leave alone."""
    vars(kernel)["never_warns"] = True
    return kernel


def quiet(kernel: Kernel) -> Kernel:
    """The kernel with numpy's warnings off: TensorFlow gives inf and NaN silently."""
    if getattr(kernel, "never_warns", False):
        return kernel
    if isinstance(kernel, np.ufunc):
        # Quicker than errstate, and a ufunc can't miss the caller's context variables.
        return lambda *inputs, **attrs: _QUIET.copy().run(kernel, *inputs, **attrs)
    return partial(_call_quietly, kernel)


@np.errstate(all="ignore")
def _call_quietly(kernel: Kernel, /, *inputs: Any, **attrs: Any) -> Any:
    return kernel(*inputs, **attrs)


@contextmanager
def override_kernels(kernels: Mapping[Any, Kernel]) -> Iterator[None]:
    """Run other kernels inside the block, in direct calls and in sessions.

    A key is an op's class or its function. The swap holds for the current thread or
    task, and for every dtype that the spec allows.
    """
    replaced = dict(_overrides.get())
    for key, kernel in kernels.items():
        op = getattr(key, "_op", None)
        if op is None:
            raise TypeError(f"a key must be an op's class or function, got {key!r}")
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
