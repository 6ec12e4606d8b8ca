"""The typed fields that a generated node class is made of."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, overload

from ..attrs import Attrs, wrong_attrs
from ..calls.old_names import warn_if_deprecated
from ..model.signature import group

if TYPE_CHECKING:
    from .node import Node, Output, Source

_Stored = TypeVar("_Stored")
_Accepted = TypeVar("_Accepted")
_Attrs = TypeVar("_Attrs", bound=Attrs)
_Outputs = TypeVar("_Outputs")


class Slot:
    """The input with this spec name."""

    def __init__(self, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, node: None, owner: type) -> Self: ...
    @overload
    def __get__(self, node: "Node", owner: type) -> "Output | None": ...
    def __get__(self, node: "Node | None", owner: type) -> Any:
        return self if node is None else node._inputs()[self._name]

    def __set__(self, node: "Node", source: "Source | None") -> None:
        node._edit(inputs={self._name: source})


class ListSlot:
    """The list input with this spec name. It reads as a tuple, and is set whole."""

    def __init__(self, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, node: None, owner: type) -> Self: ...
    @overload
    def __get__(self, node: "Node", owner: type) -> "tuple[Output | None, ...]": ...
    def __get__(self, node: "Node | None", owner: type) -> Any:
        return self if node is None else node._inputs()[self._name]

    def __set__(self, node: "Node", sources: "Sequence[Source | None]") -> None:
        node._edit(inputs={self._name: sources})


class AttrSlot(Generic[_Stored, _Accepted]):
    """The attr with this spec name, which is validated when set."""

    def __init__(self, name: str) -> None:
        self.attr_name = name

    @overload
    def __get__(self, node: None, owner: type) -> Self: ...
    @overload
    def __get__(self, node: "Node", owner: type) -> _Stored: ...
    def __get__(self, node: "Node | None", owner: type) -> Any:
        return self if node is None else node._attrs[self.attr_name]

    def __set__(self, node: "Node", value: _Accepted) -> None:
        attr = node._op.signature.attrs[self.attr_name]
        warn_if_deprecated(node.opcode, attr, stacklevel=3)
        node._edit(attrs={self.attr_name: value})


class NodeAttrs(Generic[_Attrs]):
    """All of a node's optional attrs, as its op's `Attrs`."""

    def __init__(self, attrs_class: type[_Attrs]) -> None:
        self._class = attrs_class

    @overload
    def __get__(self, node: None, owner: type) -> Self: ...
    @overload
    def __get__(self, node: "Node", owner: type) -> _Attrs: ...
    def __get__(self, node: "Node | None", owner: type) -> Any:
        if node is None:
            return self
        optional = node._op.signature.optional
        return self._class._from_values(*(node._attrs[attr.name] for attr in optional))

    def __set__(self, node: "Node", attrs: _Attrs) -> None:
        if not isinstance(attrs, self._class):
            raise wrong_attrs(node._op, attrs, node.name)
        node._edit(attrs=attrs._values)


class NodeOutputs(Generic[_Outputs]):
    """A node's outputs by name, with a list for each list output."""

    def __init__(self, outputs_class: Callable[..., _Outputs]) -> None:
        self._class = outputs_class

    @overload
    def __get__(self, node: None, owner: type) -> Self: ...
    @overload
    def __get__(self, node: "Node", owner: type) -> _Outputs: ...
    def __get__(self, node: "Node | None", owner: type) -> Any:
        if node is None:
            return self
        node._require_output_counts()
        return self._class(*group(node._output_counts, node._outputs))
