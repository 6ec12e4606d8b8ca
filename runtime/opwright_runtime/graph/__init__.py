"""Editable graphs of generated nodes, and the sessions that run them."""

from .builtin import Constant, OpaqueNode, dialect
from .graph import Graph
from .node import Node, Output, Source, Use
from .printing import to_dot
from .session import Session
from .verifying import Problem, verify
from .visitor import Visitor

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
