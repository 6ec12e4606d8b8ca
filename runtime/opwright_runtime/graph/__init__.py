"""The IR: editable graphs of generated nodes, their types, and passes over them."""

from .builtin import Constant, OpaqueNode, dialect
from .functions import Function
from .graph import Graph
from .node import Node, Output, Source, Use
from .printing import to_dot
from .verifying import Problem, verify
from .visitor import Visitor

__all__ = [
    "Constant",
    "Function",
    "Graph",
    "Node",
    "OpaqueNode",
    "Output",
    "Problem",
    "Source",
    "Use",
    "Visitor",
    "dialect",
    "to_dot",
    "verify",
]
