"""Finds `NAME.torch` from one of the library's ops."""

import importlib
from collections.abc import Callable
from typing import Any

from ..calls.op import Op
from ..errors import UnimplementedError


def package_of(op: Op[Any]) -> str:
    """The library's import name, whichever of its versions the op belongs to."""
    name: str = op.node_class.__module__.rpartition(".")[0]
    return name


def torch_function(numpy_function: Any) -> Callable[..., Any]:
    """The function of the same op, and the same version of it."""
    op, name = numpy_function._op, numpy_function.__name__
    package = f"{package_of(op)}.torch"
    function: Any = getattr(importlib.import_module(package), name, None)
    if getattr(function, "_op", None) is not op:
        what = name if function is None else f"this version of {name}"
        raise UnimplementedError(f"{what} is left out of {package}")
    found: Callable[..., Any] = function
    return found
