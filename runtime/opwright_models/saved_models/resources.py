"""Tells which ops hold, read and change a model's state, and which nodes share it."""

import re
from typing import NamedTuple

from opwright_runtime import Node, TensorInfo
from opwright_runtime.graph import OpaqueNode

from ..passes.edits import is_op
from ..stored import stored_attr

TABLES = ("HashTableV2", "MutableHashTableV2")
TABLE_READERS = ("LookupTableFindV2", "LookupTableSizeV2", "LookupTableExportV2")

_VARIABLES = ("VarHandleOp", "VariableV2", "Variable")
_WRITER = re.compile(
    r"Assign.*|(Resource)?(Sparse)?Apply.*|(Resource)?Scatter.*|(Resource)?CountUpTo"
    r"|(Resource)?StridedSliceAssign|Rng(ReadAnd)?Skip|Stateful(Uniform|Standard|Trunc).*"
)
_ANONYMOUS = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"  # TensorFlow's name for "unshared"


class Resource(NamedTuple):
    """A variable, a table or the like. All nodes that share one have an equal key."""

    is_variable: bool
    container: str | None
    """None if the resource belongs to one node, whose name it then has."""
    name: str


def resource_of(node: Node) -> Resource:
    """What a node that gives a handle stands for."""
    if is_op(node, *TABLES):
        attrs = node.graph.attrs_of(node)
        container, name = attrs["container"], attrs["shared_name"]
    else:
        container = stored_attr(node, "container", "string", "")
        name = stored_attr(node, "shared_name", "string", "")
    if name == _ANONYMOUS or not (name or is_variable(node)):
        return Resource(is_variable(node), None, node.name)
    return Resource(is_variable(node), container or "localhost", name or node.name)


def is_variable(node: Node) -> bool:
    return isinstance(node, OpaqueNode) and node.opcode in _VARIABLES


def may_give_handle(node: Node) -> bool:
    if isinstance(node, OpaqueNode):
        outputs = node.graph.outputs_of(node)[:1]
        return is_variable(node) or any(
            x._declared_dtype in (None, "resource") for x in outputs
        )
    return is_op(node, *TABLES)


def is_writer(node: Node) -> bool:
    """Whether it changes the variable in its first slot."""
    return isinstance(node, OpaqueNode) and bool(_WRITER.fullmatch(node.opcode))


def declared_type(variable: Node) -> TensorInfo:
    shape = stored_attr(variable, "shape", "shape")
    if variable.opcode == "Variable" and shape == ():
        shape = None  # the oldest op writes an unknown shape as a scalar's
    return TensorInfo(stored_attr(variable, "dtype", "dtype"), shape)
