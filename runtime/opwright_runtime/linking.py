"""Finds the functions that specs name, and keeps numpy's warnings out of them."""

import importlib
from collections.abc import Callable
from contextvars import Context
from functools import partial, reduce
from typing import Any, TypeAlias, TypeVar

import numpy as np

from .errors import UnimplementedError
from .mixing import RUNTIME

Kernel: TypeAlias = Callable[..., Any]
_Kernel = TypeVar("_Kernel", bound=Kernel)

_QUIET = Context()
_QUIET.run(np.seterr, all="ignore")


def load_function(reference: str) -> Kernel:
    """The function that `package.module:name` names."""
    if reference.startswith(f"{RUNTIME}.kernels."):  # as version 0.1 named them
        reference = load_function("opwright_kernels.moved:current_reference")(reference)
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
