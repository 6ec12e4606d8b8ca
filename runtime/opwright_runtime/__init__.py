"""What generated ops run on: checks, errors, state, graphs and sessions."""

import importlib
from typing import TYPE_CHECKING

from . import dtypes, errors, shapes
from .attr_types import Func
from .attrs import Attrs
from .calls.functions import call_function
from .calls.inspection import infer, signature_of
from .calls.overrides import override_kernels
from .calls.preference import use_backend
from .calls.state import KernelContext, fresh_state
from .dialect import Dialect
from .graph import Graph, Node, Output
from .shapes import TensorInfo

if TYPE_CHECKING:
    from .execution import Session
    from .gradients import vjp
else:

    def __getattr__(name: str) -> object:
        # Every op imports this package, and few programs that call one need these.
        homes = {"Session": ".execution", "vjp": ".gradients"}
        if name not in homes:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(homes[name], __name__), name)


__version__ = "0.3.0"

__all__ = [
    "Attrs",
    "Dialect",
    "Func",
    "Graph",
    "KernelContext",
    "Node",
    "Output",
    "Session",
    "TensorInfo",
    "call_function",
    "dtypes",
    "errors",
    "fresh_state",
    "infer",
    "override_kernels",
    "shapes",
    "signature_of",
    "use_backend",
    "vjp",
]
