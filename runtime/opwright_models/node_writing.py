"""Writes a node as a NodeDef, by its op's spec and over the NodeDef it was loaded from."""

from collections.abc import Callable, Container, Mapping
from typing import Any

from opwright_graphdef import Message, read_shape, write_attr
from opwright_runtime import Node, Output
from opwright_runtime.arrays import dtypes
from opwright_runtime.attr_types import value_key
from opwright_runtime.errors import InvalidArgumentError, OpError
from opwright_runtime.graph import Constant, OpaqueNode
from opwright_runtime.graph.static_types import empty_slots, types_of
from opwright_runtime.model.attr import Attr
from opwright_runtime.shapes import compatible

from .stored import StoredNode

_COLOCATION = "loc:@"


def _port_name(output: Output) -> str:
    return output.name if output.index else output.node.name


def write_node(
    node: Node,
    message: Message,
    gone: Container[str],
    name_of: Callable[[Output], str] = _port_name,
) -> None:
    """Fill a blank NodeDef. `gone` names the file's nodes that no longer exist."""
    try:
        _write(node, message, gone, name_of)
    except OpError as error:
        error.op, error.node = node.opcode, node.name
        raise
    except UnicodeError:
        raise InvalidArgumentError(
            "names in a file must be valid Unicode", op=node.opcode, node=node.name
        ) from None


def _write(
    node: Node, message: Message, gone: Container[str], name_of: Callable[[Output], str]
) -> None:
    stored = node.annot(StoredNode) or StoredNode(b"")
    message.MergeFromString(stored.message)
    if node.name.startswith("^"):
        raise InvalidArgumentError("in a file, a leading ^ marks a control input")
    message.name = node.name
    message.input.extend(_inputs(node, name_of))
    if isinstance(node, Constant):
        message.op = "Const"
        write_attr(dtypes.name_of(node.value.dtype), "dtype", message.attr["dtype"])
        write_attr(node.value, "tensor", message.attr["value"])
    else:
        message.op = node.opcode
        if not isinstance(node, OpaqueNode):
            _write_attrs(node, message, stored.attrs)
    _drop_stale_colocations(message, gone)
    _drop_stale_shapes(node, message)


def _inputs(node: Node, name_of: Callable[[Output], str]) -> list[str]:
    for label in empty_slots(node):
        raise InvalidArgumentError(f"input {label} is empty")
    names = [name_of(arg) if arg else "" for arg in map(node.arg, range(node.arity))]
    while names and not names[-1]:
        names.pop()
    return names + [f"^{before.name}" for before in node.graph.control_inputs(node)]


def _write_attrs(node: Node, message: Message, loaded: Mapping[str, Any]) -> None:
    signature = node.graph.signature_of(node)
    types = types_of(node)
    for name, attr in signature.attrs.items():
        value = types.attrs[name]
        if name in signature.inferred and (
            value is None or (attr.is_list and None in value)
        ):
            if name in loaded or not _has_inputs_for(node, name):
                continue
            raise InvalidArgumentError(
                types.error.message
                if types.error
                else f"attr {name!r} is unknown, since an input's dtype is; "
                "state it with Graph.declare_dtype"
            )
        if name in loaded and _is_unchanged(attr, value, loaded[name]):
            continue
        if name in message.attr:
            del message.attr[name]
        if value is not None or attr.type == "shape":
            write_attr(value, attr.type, message.attr[name])


def _has_inputs_for(node: Node, attr_name: str) -> bool:
    slots = node.graph.inputs_of(node)
    inputs = node.graph.signature_of(node).inputs
    return any(slots[a.name] for a in inputs if attr_name in (a.dtype, a.count))


def _is_unchanged(attr: Attr, value: object, loaded: object) -> bool:
    if attr.item_type == "tensor":
        return value is loaded
    return value_key(value) == value_key(loaded)


def _drop_stale_colocations(message: Message, gone: Container[str]) -> None:
    """TensorFlow refuses a node that asks to be placed with a missing one."""
    if "_class" not in message.attr:
        return
    entries = message.attr["_class"].list.s
    stale = [
        entry
        for entry in entries
        if entry.decode(errors="replace").removeprefix(_COLOCATION) in gone
    ]
    for entry in stale:
        entries.remove(entry)
    if stale and not entries:
        del message.attr["_class"]


def _drop_stale_shapes(node: Node, message: Message) -> None:
    """TensorFlow refuses recorded shapes that an edit upstream has made wrong."""
    if "_output_shapes" not in message.attr:
        return
    shapes = map(read_shape, message.attr["_output_shapes"].list.shape)
    pairs = zip(shapes, types_of(node).outputs, strict=False)
    if not all(compatible(shape, info.shape) for shape, info in pairs):
        del message.attr["_output_shapes"]
