"""The IR: editable graphs of generated nodes, their types, and passes over them."""

import importlib
from typing import TYPE_CHECKING, Any

from .builtin import Constant, OpaqueNode, dialect
from .functions import Function
from .graph import Graph
from .node import Node, Output, Source, Use
from .printing import to_dot
from .verifying import Problem, verify
from .visitor import Visitor

if TYPE_CHECKING:
    Session: Any
else:

    def __getattr__(name: str) -> object:
        # Programs may import Session from here, though no graph depends on one.
        if name != "Session":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return importlib.import_module("..execution", __name__).Session


__all__ = [
    "Constant",
    "Function",
    "Graph",
    "Node",
    "OpaqueNode",
    "Output",
    "Problem",
    "Session",
    "Source",
    "Use",
    "Visitor",
    "dialect",
    "to_dot",
    "verify",
]
