"""What a file says beyond nodes and edges, kept as annotations until a save."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from opwright_graphdef import NodeDef, read_attr
from opwright_runtime import Node

SCALAR_PLACEHOLDERS_SINCE = 22
"""The producer version from which a Placeholder's empty shape means a scalar."""
_HINTS = ("_class", "_output_shapes", "_read_only_resource_inputs")


class _Immutable:
    def __deepcopy__(self, memo: object) -> Self:
        return self


@dataclass(frozen=True)
class StoredGraph(_Immutable):
    message: bytes
    """The GraphDef without its nodes."""
    names: frozenset[str]
    """The nodes that it had."""


@dataclass(frozen=True)
class StoredNode(_Immutable):
    message: bytes
    """The NodeDef without its name, op, inputs and large tensors."""
    attrs: Mapping[str, Any] = field(default_factory=dict)
    """What the message's attrs, and those it leaves out, were read as."""


@dataclass(frozen=True)
class StoredPorts(_Immutable):
    """What a function calls the outputs of an op that no library defines."""

    outputs: tuple[tuple[str, int], ...]
    """Each name, with its number of tensors."""
    is_exact: bool
    """If not, the op may have other outputs, or have these in another order."""


def stored_attr(node: Node, name: str, type: str, default: Any = None) -> Any:
    """An attr as the file states it, for a node whose op no library defines."""
    stored = node.annot(StoredNode)
    attrs = NodeDef.FromString(stored.message if stored else b"").attr
    return read_attr(attrs[name], type) if name in attrs else default


def forget_hints(node: Node) -> None:
    """Drop what the file says of a node's surroundings, which are about to change."""
    stored = node.annot(StoredNode)
    if stored is not None:
        message = NodeDef.FromString(stored.message)
        message.ClearField("experimental_type")
        for name in _HINTS:
            message.attr.pop(name, None)
        node.annot(StoredNode(message.SerializeToString(), stored.attrs))


def copy_device(source: Node, target: Node) -> None:
    """Place a new node where the node that it replaces was placed."""
    stored = source.annot(StoredNode)
    if stored is not None and (device := NodeDef.FromString(stored.message).device):
        target.annot(StoredNode(NodeDef(device=device).SerializeToString()))
