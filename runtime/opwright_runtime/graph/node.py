"""The base of every generated node class, and the tensors that nodes produce."""

import zlib
from collections.abc import Mapping, Sequence
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    NamedTuple,
    NoReturn,
    TypeAlias,
    TypeVar,
)

from ..arrays.tensors import TensorLike
from ..calls.old_names import add_old_members, has_old_names
from ..calls.op import Op
from ..dialect import Dialect
from ..errors import OpError
from ..model.signature import group
from ..shapes import Shape
from .annotations import Annotated
from .fields import NodeAttrs, NodeOutputs
from .type_checks import require_type
from .visitor import Visitor

if TYPE_CHECKING:
    from .graph import Graph
    from .static_types import NodeTypes

_Result = TypeVar("_Result")


class GraphBase(Annotated):
    """The base of `Graph`, which is built on nodes and so can't be imported here."""


class Use(NamedTuple):
    """A filled slot: `node.arg(position)`."""

    node: "Node"
    position: int


class Output:
    """One tensor that a node produces. It is the same object each time it is read."""

    __slots__ = ("_declared_dtype", "_index", "_node", "_uses")

    def __init__(self, node: "Node", index: int) -> None:
        self._node = node
        self._index = index
        self._uses: dict[Use, None] = {}
        self._declared_dtype: str | None = None

    @property
    def node(self) -> "Node":
        return self._node

    @property
    def index(self) -> int:
        """The place among the node's outputs, with lists counted item by item."""
        return self._index

    @property
    def name(self) -> str:
        return f"{self._node._name}:{self._index}"

    @property
    def dtype(self) -> str | None:
        """The inferred dtype's name, or None if it is unknown."""
        return self._node._graph.infer(self).dtype

    @property
    def shape(self) -> Shape:
        """The inferred shape, with None for what is unknown."""
        return self._node._graph.infer(self).shape

    def __repr__(self) -> str:
        return f"<output {self.name!r}>"

    def __copy__(self) -> NoReturn:
        self._node.__copy__()

    def __deepcopy__(self, memo: object) -> NoReturn:
        self._node.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        graph = self._node._graph
        return type(graph).output, (graph, graph.output(self).name)


class Node(Annotated):
    """An op in a graph.

    The public members are a closed list, since a new one could collide with a field
    of someone's op. All else that concerns a node is a method of its `Graph`.
    """

    opcode: str
    """The op's name in specs and graph files."""
    opnum: int
    """The CRC32 of `opcode`."""
    dialect: Dialect
    """The library that the op belongs to."""
    attrs: NodeAttrs[Any]
    outputs: NodeOutputs[Any]

    _op: ClassVar[Op[Any]]

    def __init_subclass__(cls, op: Op[Any] | None = None) -> None:
        super().__init_subclass__()
        if op is not None:
            cls._op = op
            op.node_class = cls
            cls.opcode = op.name
            cls.opnum = opnum_of(op.name)
            cls.dialect = op.dialect
            if has_old_names(op.signature.passed):
                add_old_members(cls, op.name, op.signature.passed)

    @property
    def graph(self) -> "Graph":
        return self._graph

    @property
    def name(self) -> str:
        """Unique in the graph. Setting it renames the node."""
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        self._graph._rename(self, name)

    @property
    def arity(self) -> int:
        """The number of slots, filled or not, with lists counted item by item."""
        return len(self._args)

    def arg(self, position: int) -> Output | None:
        """What is in the slot at `position`, from 0 to `arity - 1`."""
        if not 0 <= position < len(self._args):
            raise IndexError(
                f"node {self._name!r} ({self.opcode}) has arity {len(self._args)}, "
                f"so it has no arg {position}"
            )
        return self._args[position]

    def drop(self) -> None:
        """Empty every slot. The arity and the control edges stay."""
        for position in range(len(self._args)):
            self._link(position, None)

    def accept(self, visitor: Visitor[_Result]) -> _Result:
        """Call the visitor's method for this op, and return what it returns."""
        require_type(visitor, Visitor, "accept takes an instance of a Visitor")
        return visitor._dispatch(self)

    def __repr__(self) -> str:
        return f"<{self.opcode} node {self._name!r}>"

    def __copy__(self) -> NoReturn:
        raise TypeError(
            f"node {self._name!r} belongs to its graph and can't be copied; "
            "copy the graph instead"
        )

    def __deepcopy__(self, memo: object) -> NoReturn:
        self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        graph = self._graph
        return type(graph).node, (graph, graph.node(self)._name)

    if not TYPE_CHECKING:  # or type checkers would accept any misspelt field

        def __setattr__(self, name, value):
            if name[:1] != "_" and not hasattr(
                getattr(type(self), name, None), "__set__"
            ):
                raise AttributeError(f"{self.opcode} has no field {name!r} to set")
            object.__setattr__(self, name, value)

    def _create(
        self,
        graph: "Graph",
        name: str | None,
        inputs: Sequence[Any],
        attr_values: Sequence[Any],
    ) -> None:
        """What a generated constructor does, with its arguments in spec order."""
        self._op.warn_if_deprecated(stacklevel=4)
        try:
            wanted = f"the first argument of {self.opcode} must be a Graph"
            require_type(graph, GraphBase, wanted)
            graph._create(self, name, inputs, attr_values)
        except OpError as error:
            error.op = error.op or self.opcode
            raise

    def _start(self, graph: "Graph", name: str, attrs: dict[str, Any]) -> None:
        """Become a node without slots, outputs or edges."""
        self._graph = graph
        self._name = name
        self._attrs = attrs
        """Replaced and never changed, so that copies and plans can share it."""
        self._args: list[Output | None] = []
        self._arg_counts: tuple[int | None, ...] = ()
        """Each list input's length, and None for each single input."""
        self._outputs: list[Output] = []
        self._output_counts: tuple[int | None, ...] = ()
        self._control_inputs: dict[Node, None] = {}
        self._control_users: dict[Node, None] = {}
        self._annotations = {}
        self._types: NodeTypes | None = None

    def _inputs(self) -> dict[str, Any]:
        """The slots by spec name, with a tuple for each list input."""
        entries = group(self._arg_counts, self._args)
        return {
            arg.name: tuple(entry) if isinstance(entry, list) else entry
            for arg, entry in zip(self._op.signature.inputs, entries, strict=True)
        }

    def _require_output_counts(self) -> None:
        try:
            self._op.signature.require_output_counts(self._attrs)
        except OpError as error:
            error.op, error.node = self.opcode, self._name
            raise

    def _edit(
        self,
        inputs: Mapping[str, Any] | None = None,
        attrs: Mapping[str, Any] | None = None,
    ) -> None:
        self._graph._edit(self, inputs or {}, attrs or {})

    def _link(self, position: int, output: Output | None) -> None:
        """The one place where a slot changes, so that use lists always agree."""
        previous = self._args[position]
        if previous is output:
            return
        use = Use(self, position)
        if previous is not None:
            del previous._uses[use]
        if output is not None:
            output._uses[use] = None
        self._args[position] = output
        if self._op.signature.mutates:  # which decides if a source's value is known
            for source in filter(None, (previous, output)):
                source._node._changed()
        self._changed()

    def _changed(self) -> None:
        """Retire the graph's plans, and the types inferred here and downstream."""
        self._graph._version += 1
        pending: list[Node] = [self]
        while pending:
            node = pending.pop()
            # Types are inferred upstream first, so none lie beyond a node without them.
            if node._types is not None:
                node._types = None
                pending.extend(use.node for out in node._outputs for use in out._uses)


Source: TypeAlias = Node | Output | TensorLike
"""What a slot takes. A node stands for its first output."""


def opnum_of(opcode: str) -> int:
    return zlib.crc32(opcode.encode(errors="surrogateescape"))
