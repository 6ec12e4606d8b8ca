"""The two nodes that belong to the runtime, whatever libraries a graph uses."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from ..arrays.dtypes import Array
from ..arrays.tensors import TensorLike
from ..attrs import Attrs as AttrsBase
from ..calls.op import Op
from ..dialect import Dialect
from ..errors import InvalidArgumentError
from ..model.arg import Argument
from ..model.attr import Attr
from .fields import AttrSlot, ListSlot, NodeAttrs, NodeOutputs
from .node import Node, Output, Source, opnum_of

if TYPE_CHECKING:
    from .graph import Graph

dialect = Dialect(__name__.rpartition(".")[0], {})

# Neither states its output dtype: static_types.py answers for both.
_CONSTANT: Op[Any] = Op(
    "Constant",
    dialect,
    outputs=[Argument("output", "?")],
    attrs=[Attr("value", "tensor")],
    role="constant",
)
_OPAQUE: Op[Any] = Op(
    "OpaqueNode",
    dialect,
    inputs=[Argument("inputs", "T")],
    outputs=[Argument("outputs", "?", count="output_count")],
    attrs=[
        Attr("T", "list(dtype)"),
        Attr("opcode", "string"),
        Attr("output_count", "int", minimum=0),
    ],
    stateful=True,
)


class _ConstantOutputs(NamedTuple):
    output: Output


class Constant(Node, op=_CONSTANT):
    """A fixed tensor. An array that is put in a slot becomes one."""

    class Attrs(AttrsBase, op=_CONSTANT):
        """It has no optional attrs."""

    value = AttrSlot[Array, TensorLike]("value")
    attrs: NodeAttrs[Attrs] = NodeAttrs(Attrs)
    outputs: NodeOutputs[_ConstantOutputs] = NodeOutputs(_ConstantOutputs)

    def __init__(
        self, graph: "Graph", value: TensorLike, *, name: str | None = None
    ) -> None:
        self._create(graph, name, (), (value,))


class Refusal(str):
    """An annotation that says why a node can't run, where a library wouldn't help."""


OpaqueKernel: TypeAlias = Callable[[Node, list[Array]], Sequence[Array]]


class OpaqueKernels(dict[str, OpaqueKernel]):
    """An annotation of a graph, by opcode, with which sessions run its opaque nodes.

    A loader uses it for the ops that exist only while a model is being loaded.
    """


class _OpaqueOutputs(NamedTuple):
    outputs: list[Output]


class OpaqueNode(Node, op=_OPAQUE):
    """An op that no library at hand defines.

    Passes treat it as stateful. It can't run, but its outputs can be fed.
    """

    class Attrs(AttrsBase, op=_OPAQUE):
        """It has no optional attrs."""

    inputs = ListSlot("inputs")
    output_count = AttrSlot[int, int]("output_count")
    attrs: NodeAttrs[Attrs] = NodeAttrs(Attrs)
    outputs: NodeOutputs[_OpaqueOutputs] = NodeOutputs(_OpaqueOutputs)

    def __init__(
        self,
        graph: "Graph",
        opcode: str,
        inputs: Sequence[Source | None] = (),
        *,
        output_count: int = 1,
        name: str | None = None,
    ) -> None:
        if not opcode:
            raise InvalidArgumentError(f"opcode must be an op's name, got {opcode!r}")
        self._create(graph, name, (inputs,), (opcode, output_count))

    def _start(self, graph: "Graph", name: str, attrs: dict[str, Any]) -> None:
        super()._start(graph, name, attrs)
        vars(self).update(opcode=attrs["opcode"], opnum=opnum_of(attrs["opcode"]))
