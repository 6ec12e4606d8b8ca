"""Finds an op's function in a framework's subpackage, such as `NAME.torch`."""

import importlib
import sys
from collections.abc import Callable
from typing import Any

from ..errors import UnimplementedError


def function_in(framework: str, numpy_function: Any) -> Callable[..., Any]:
    """The function of the same op, and the same version of it."""
    library, _, module = numpy_function.__module__.rpartition(".")
    package, name = f"{library}.{framework}", numpy_function.__name__
    importlib.import_module(package)  # which loads a module for each op that it has
    if f"{package}.{module}" not in sys.modules:
        raise UnimplementedError(f"{name} is left out of {package}")
    found: Callable[..., Any] = getattr(sys.modules[f"{package}.{module}"], name)
    return found
