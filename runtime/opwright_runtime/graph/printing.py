"""A graph as text for people to read, and as a Graphviz picture."""

import re
import reprlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ..attr_types import value_key
from ..shapes import TensorInfo
from .builtin import OpaqueNode
from .node import GraphBase, Node, Output
from .static_types import types_of
from .type_checks import require_type

if TYPE_CHECKING:
    from .graph import Graph

_PLAIN_NAME = re.compile(r"[\w./-]+")
_MAX_SHOWN_ELEMENTS = 8


def to_text(graph: "Graph") -> str:
    """One line per node, each after its inputs. Attrs at their default are left out."""
    return "\n".join(map(_line, graph.postorder()))


def to_dot(graph: "Graph") -> str:
    """The graph in Graphviz's DOT language, with control edges dashed."""
    require_type(graph, GraphBase, "to_dot needs a Graph")
    numbers = {node: number for number, node in enumerate(graph)}
    lines = ["digraph {", '  node [shape=box, style=rounded, fontname="Helvetica"]']
    lines.append('  edge [fontname="Helvetica", fontsize=10]')
    for node, number in numbers.items():
        label = _dot_string(node.name, node.opcode)
        style = ', style="rounded,dashed"' if isinstance(node, OpaqueNode) else ""
        lines.append(f"  n{number} [label={label}{style}]")
    for node, number in numbers.items():
        for arg in filter(None, node._args):
            port = f":{arg.index} " if len(arg.node._outputs) > 1 else ""
            label = _dot_string(f"{port}{graph.infer(arg)}")
            lines.append(f"  n{numbers[arg.node]} -> n{number} [label={label}]")
        for before in node._control_inputs:
            lines.append(f"  n{numbers[before]} -> n{number} [style=dashed]")
    return "\n".join([*lines, "}", ""])


def _dot_string(*lines: str) -> str:
    printable = (line if line.isprintable() else repr(line) for line in lines)
    # Graphviz reads backslash escapes and HTML entities even in a quoted label.
    escaped = (
        line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        for line in printable
    )
    return '"' + "\\n".join(escaped) + '"'


def _line(node: Node) -> str:
    parts = [_entry(entry) for entry in node._inputs().values()]
    parts += _attrs(node)
    parts += [f"^{_quoted(before.name)}" for before in node._control_inputs]
    line = f"{_quoted(node.name)} = {_quoted(node.opcode)}({', '.join(parts)})"
    types = ", ".join(map(repr, types_of(node).outputs))
    return f"{line} -> {types}" if types else line


def _quoted(name: str) -> str:
    return name if _PLAIN_NAME.fullmatch(name) and name != "_" else repr(name)


def _entry(entry: Output | tuple[Output | None, ...] | None) -> str:
    if isinstance(entry, tuple):
        return f"[{', '.join(map(_entry, entry))}]"
    if entry is None:
        return "_"
    return _quoted(entry.node.name) + (f":{entry.index}" if entry.index else "")


def _attrs(node: Node) -> Iterator[str]:
    for attr in () if isinstance(node, OpaqueNode) else node._op.signature.passed:
        value = node._attrs[attr.name]
        if attr.required or value_key(value) != value_key(attr.default):
            yield f"{attr.param}={_value(value)}"


def _value(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_value, value))}]"
    if not isinstance(value, np.ndarray):
        return repr(value)
    if not 0 < value.size <= _MAX_SHOWN_ELEMENTS:
        return f"<{TensorInfo.of(value)}>"
    show = reprlib.repr if value.dtype == object else str
    text = np.array2string(value, separator=", ", formatter={"all": show})
    return re.sub(r"\n\s*", " ", text)
