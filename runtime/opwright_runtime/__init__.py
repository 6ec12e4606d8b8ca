"""What generated ops run on: checks, errors, state, graphs and sessions."""

from . import errors
from .attr_types import Func
from .attrs import Attrs
from .dialect import Dialect
from .graph import Graph, Node, Output, Session
from .linking import override_kernels
from .shapes import TensorInfo
from .state import KernelContext, fresh_state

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
