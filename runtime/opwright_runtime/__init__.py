"""What generated ops run on: checks, errors, state, graphs and sessions."""

from typing import TYPE_CHECKING

from . import errors, graph
from .attr_types import Func
from .attrs import Attrs
from .dialect import Dialect
from .graph import Graph, Node, Output
from .linking import override_kernels
from .shapes import TensorInfo
from .state import KernelContext, fresh_state

if TYPE_CHECKING:
    from .graph import Session
else:

    def __getattr__(name: str) -> object:
        if name != "Session":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return graph.Session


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
    "errors",
    "fresh_state",
    "override_kernels",
]
