"""Editable graphs of generated nodes, and the sessions that run them."""

from typing import TYPE_CHECKING

from .builtin import Constant, OpaqueNode, dialect
from .graph import Graph
from .node import Node, Output, Source, Use
from .printing import to_dot
from .verifying import Problem, verify
from .visitor import Visitor

if TYPE_CHECKING:
    from .session import Session
else:

    def __getattr__(name: str) -> object:
        # Every op imports this package, and few programs that call one need a session.
        if name != "Session":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .session import Session

        return Session


__all__ = [
    "Constant",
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
