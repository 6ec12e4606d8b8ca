"""Writes a graph as a GraphDef file."""

import os
import re
import warnings
from pathlib import Path

from google.protobuf import text_format
from google.protobuf.message import EncodeError

from opwright_graphdef import GraphDef, Message
from opwright_graphdef.files import MAX_FILE_BYTES
from opwright_runtime import Graph
from opwright_runtime.errors import (
    InvalidArgumentError,
    ResourceExhaustedError,
)
from opwright_runtime.graph.builtin import Refusal
from opwright_runtime.graph.type_checks import require_type

from .function_writing import write_functions
from .node_writing import write_node
from .replacing import replacing
from .stored import SCALAR_PLACEHOLDERS_SINCE, StoredGraph

_TEXT_SUFFIXES = (".pbtxt", ".txtpb", ".textproto", ".prototxt", ".txt")
_TENSORFLOW_NAME = re.compile(r"[A-Za-z0-9.][A-Za-z0-9_./>-]*")
_TOO_LARGE = "the graph is too large for a file, whose limit is 2 GiB"


def save(graph: Graph, path: str | os.PathLike[str]) -> None:
    """Write a GraphDef, as text for `.pbtxt`. An old file is replaced whole."""
    require_type(graph, Graph, "save needs a Graph")
    target = Path(path)
    message = _to_message(graph)
    try:
        data = message.SerializeToString(deterministic=True)
    except EncodeError:
        raise ResourceExhaustedError(_TOO_LARGE) from None
    if target.suffix.lower() in _TEXT_SUFFIXES:
        message.DiscardUnknownFields()
        if message.ByteSize() < len(data):
            raise InvalidArgumentError(
                "the graph's file had fields that opwright has no names for, "
                "which text would lose; save it as .pb"
            )
        data = text_format.MessageToString(message).encode()
    if len(data) > MAX_FILE_BYTES:
        raise ResourceExhaustedError(_TOO_LARGE)
    with replacing(target) as file:
        file.write(data)


def _to_message(graph: Graph) -> Message:
    stored = graph.annot(StoredGraph)
    if stored is None:
        # No later than needed: TensorFlow refuses ops retired before the producer.
        message = GraphDef(versions={"producer": SCALAR_PLACEHOLDERS_SINCE})
        old_names: frozenset[str] = frozenset()
    else:
        message, old_names = GraphDef.FromString(stored.message), stored.names
    gone = {name for name in old_names if name not in graph}
    for node in graph:
        write_node(node, message.node.add(), gone)
    write_functions(graph, message)
    for node in graph:
        if (node.arity or graph.uses(node)) and (refusal := node.annot(Refusal)):
            warnings.warn(
                f"TensorFlow will refuse the node {node.name!r}: {refusal}; "
                "optimise the graph first, for the outputs that you need",
                stacklevel=3,
            )
            break
    for node in graph:
        if node.name not in old_names and not _TENSORFLOW_NAME.fullmatch(node.name):
            warnings.warn(
                f"TensorFlow will refuse the node name {node.name!r}, "
                f"which doesn't match {_TENSORFLOW_NAME.pattern}",
                stacklevel=3,
            )
            break
    return message
