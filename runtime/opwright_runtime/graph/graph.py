"""An editable graph of nodes from any number of libraries."""

import copy
import re
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from typing import Any, Self, TypeVar

from ..arrays.dtypes import DTypeLike
from ..calls.old_names import renamed
from ..errors import InvalidArgumentError, NotFoundError, OpError
from ..model.attr import Attr
from ..model.signature import Signature
from ..shapes import TensorInfo
from . import copying, editing, rewiring, traversal
from .functions import Function, Library
from .node import GraphBase, Node, Output, Source, Use
from .printing import to_text
from .static_types import types_of
from .type_checks import require_class, require_type

_Node = TypeVar("_Node", bound=Node)

_OUTPUT_NAME = re.compile(r"(.*):([0-9]{1,18})", re.DOTALL)
_DTYPE = Attr("dtype", "dtype", default=None)


class Graph(GraphBase):
    """Nodes, in the order of their creation, and the edges between them.

    Many threads may read or run a graph, but none may while another edits it.
    """

    def __init__(self) -> None:
        self._nodes: dict[Node, int] = {}
        """Each node, with a number that grows in the order of creation."""
        self._by_name: dict[str, Node] = {}
        self._suffixes: dict[str, int] = {}
        self._version = 0
        """Grows with every edit."""
        self._annotations = {}

    def __iter__(self) -> Iterator[Node]:
        """The nodes as they are now, so the loop may edit the graph."""
        return iter([*self._nodes])

    def __len__(self) -> int:
        return len(self._nodes)

    def __bool__(self) -> bool:
        return True

    def __contains__(self, node: object) -> bool:
        return node in (self._by_name if isinstance(node, str) else self._nodes)

    def __repr__(self) -> str:
        return f"<graph of {len(self)} nodes>"

    def __str__(self) -> str:
        return to_text(self)

    @property
    def functions(self) -> MutableMapping[str, Function]:
        """What the `func` attrs of its nodes name, and those of these functions' nodes."""
        library: Library = self._annotations.get(
            Library
        ) or self._annotations.setdefault(Library, Library({}))
        return library.functions

    def node(self, node: Node | str) -> Node:
        """The node with this name. A node is returned as it is, if it is here."""
        if isinstance(node, str):
            if node not in self._by_name:
                raise NotFoundError(f"the graph has no node {node!r}")
            return self._by_name[node]
        require_type(node, Node, "expected a node or its name")
        if node not in self._nodes:
            where = "was removed" if node._graph is self else "is in another graph"
            raise InvalidArgumentError(f"node {node._name!r} {where}")
        return node

    def output(self, output: Output | Node | str) -> Output:
        """The output that `"name:1"` names. A node or its name stands for its first."""
        if isinstance(output, Output):
            outputs = self.node(output._node)._outputs
            if output._index >= len(outputs) or outputs[output._index] is not output:
                raise InvalidArgumentError(f"output {output.name!r} was removed")
            return output
        match = _OUTPUT_NAME.fullmatch(output) if isinstance(output, str) else None
        node = self.node(match[1] if match else output)
        index = int(match[2]) if match else 0
        if index >= len(node._outputs):
            node._require_output_counts()
            count = len(node._outputs)
            has = f"no output {index}, only {count}" if count else "no outputs"
            raise InvalidArgumentError(f"node {node._name!r} ({node.opcode}) has {has}")
        return node._outputs[index]

    def unique_name(self, name: str) -> str:
        """`name` if no node has it, else a free name such as `name_1`."""
        candidate = name
        while candidate in self._by_name:
            suffix = self._suffixes.get(name, 1)
            candidate = f"{name}_{suffix}"
            self._suffixes[name] = suffix + (candidate in self._by_name)
        return candidate

    def add(
        self,
        node_class: type[_Node],
        inputs: Mapping[str, Any] | None = None,
        attrs: Mapping[str, Any] | None = None,
        *,
        name: str | None = None,
    ) -> _Node:
        """Create a node of any class, from inputs and attrs by their spec names."""
        require_class(node_class, Node, "add takes an op's class")
        node = object.__new__(node_class)
        try:
            signature = node._op.signature
            attrs = renamed(node_class.opcode, signature.passed_by_name, attrs or {})
            arguments = signature.in_spec_order(inputs or {}, attrs)
            self._create(node, name, *arguments)
        except OpError as error:
            error.op = error.op or node_class.opcode
            raise
        return node

    def inputs_of(self, node: Node) -> dict[str, Any]:
        """The node's slots by spec name, as `add` takes them."""
        return self.node(node)._inputs()

    def attrs_of(self, node: Node, *, inferred: bool = False) -> dict[str, Any]:
        """The node's attrs by spec name, as `add` takes them.

        `inferred` adds those that inputs determine, with None for an unknown dtype.
        """
        node = self.node(node)
        return dict(types_of(node).attrs if inferred else node._attrs)

    def outputs_of(self, node: Node) -> list[Output]:
        """The node's outputs, with lists counted item by item."""
        return list(self.node(node)._outputs)

    def is_stateful(self, node: Node) -> bool:
        """Whether the node has effects, or may differ from one run to the next."""
        return self.node(node)._op.has_effects

    def role_of(self, node: Node) -> str | None:
        """The `role` in the node's spec, such as "constant" or "switch"."""
        return self.node(node)._op.role

    def can_run(self, node: Node) -> bool:
        """Whether the node's op names a kernel, or has a role that needs none."""
        op = self.node(node)._op
        return bool(op.has_kernel or op.role)

    @staticmethod
    def signature_of(node: Node | type[Node]) -> Signature:
        """The inputs, outputs and attrs that the op's spec declares."""
        return node._op.signature

    def infer(self, output: Output | Node | str) -> TensorInfo:
        """What is known before a run of a tensor's dtype, shape and value."""
        output = self.output(output)
        return types_of(output._node).outputs[output._index]

    def declare_dtype(self, output: Output | Node, dtype: DTypeLike | None) -> None:
        """Give an output the dtype to assume where inference finds none."""
        output = self.output(output)
        output._declared_dtype = _DTYPE.check(dtype)
        output._node._changed()

    def uses(self, source: Output | Node) -> list[Use]:
        """The slots that hold an output, or any output of a node."""
        if isinstance(source, Output):
            return list(self.output(source)._uses)
        return [use for output in self.node(source)._outputs for use in output._uses]

    def predecessors(self, node: Node) -> list[Node]:
        """The nodes that this one needs, through slots or control edges, each once."""
        return [*dict.fromkeys(traversal.predecessors(self.node(node)))]

    def successors(self, node: Node) -> list[Node]:
        """The nodes that need this one, through slots or control edges, each once."""
        return [*dict.fromkeys(traversal.successors(self.node(node)))]

    def postorder(self, roots: Sequence[Node] | None = None) -> list[Node]:
        """`roots` (or all nodes) and what they need, each after its predecessors.

        Within a cycle, one edge has to point backwards.
        """
        return traversal.postorder(self if roots is None else map(self.node, roots))

    def control_inputs(self, node: Node) -> list[Node]:
        """The nodes that must run before this one, though it reads nothing of them."""
        return list(self.node(node)._control_inputs)

    def control_users(self, node: Node) -> list[Node]:
        """The nodes that have this one as a control input."""
        return list(self.node(node)._control_users)

    def add_control_edge(self, before: Node, after: Node) -> None:
        """Make every run of `after` run `before` first."""
        before, after = self.node(before), self.node(after)
        after._control_inputs[before] = before._control_users[after] = None
        self._version += 1

    def remove_control_edge(self, before: Node, after: Node) -> None:
        before, after = self.node(before), self.node(after)
        if before not in after._control_inputs:
            raise NotFoundError(
                f"there is no control edge from {before._name!r} to {after._name!r}"
            )
        del after._control_inputs[before], before._control_users[after]
        self._version += 1

    def set_arg(self, node: Node, position: int, source: Output | Node | None) -> None:
        """Fill or empty the slot that `node.arg(position)` reads."""
        self.node(node).arg(position)
        node._link(position, None if source is None else self.output(source))

    def set_inputs(self, node: Node, inputs: Mapping[str, Any]) -> None:
        """Set some inputs by spec name, as `add` takes them. A list may change length."""
        known = self.inputs_of(node)
        for name in inputs:
            if name not in known:
                raise InvalidArgumentError(
                    f"node {node.name!r} ({node.opcode}) has no input {name!r}"
                )
        self._edit(node, inputs, {})

    def replace_uses(self, old: Output | Node, new: Source) -> None:
        """Put `new` in every slot that holds `old`, except those that `new` needs.

        Between two nodes, outputs pair up by index. A node's control users move too.
        """
        rewiring.replace_uses(self, old, new)

    def remove(self, *nodes: Node) -> None:
        """Remove nodes that no other node needs. Their names become free."""
        rewiring.remove(self, [self.node(node) for node in nodes])

    def copy(self) -> Self:
        """An independent graph with the same names. Annotations are copied deeply."""
        return self.__deepcopy__({})

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = type(self)()
        copying.rebuild(twin, copying.flatten(self))
        # So that an annotation which refers to a node gets that node's twin.
        for node, other in zip(self._nodes, twin._nodes, strict=True):
            memo[id(node)] = other
            memo.update(zip(map(id, node._outputs), other._outputs, strict=True))
        twin.__setstate__(copy.deepcopy(self.__getstate__(), memo))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        rows = [tuple(record) for record in copying.flatten(self)]
        return copying.unpickle, (type(self), rows), self.__getstate__()

    def __getstate__(self) -> tuple[Any, Any]:
        """The annotations. They are restored last, since they may refer to nodes."""
        annotated = (node for node in self._nodes if node._annotations)
        return self._annotations, {node._name: node._annotations for node in annotated}

    def __setstate__(self, state: tuple[Any, Any]) -> None:
        self._annotations, by_name = state
        for name, annotations in by_name.items():
            self._by_name[name]._annotations = annotations

    def _create(
        self, node: Node, name: str | None, inputs: Sequence[Any], attrs: Sequence[Any]
    ) -> None:
        editing.create(self, node, name, inputs, attrs)

    def _edit(
        self, node: Node, inputs: Mapping[str, Any], attrs: Mapping[str, Any]
    ) -> None:
        self.node(node)
        try:
            editing.edit(node, inputs, attrs)
        except OpError as error:
            error.op, error.node = node.opcode, node._name
            raise

    def _insert(self, node: Node) -> None:
        self._version += 1
        self._nodes[node] = self._version
        self._by_name[node._name] = node

    def _rename(self, node: Node, name: str) -> None:
        if self.node(node)._name == name:
            return
        self._check_new_name(name)
        self._by_name[name] = self._by_name.pop(node._name)
        node._name = name
        self._version += 1

    def _check_new_name(self, name: object) -> None:
        if not isinstance(name, str) or not name or _OUTPUT_NAME.fullmatch(name):
            raise InvalidArgumentError(
                "a node's name must be text that is not empty and does not end like "
                f"an output's (':0'), got {name!r}"
            )
        if name in self._by_name:
            raise InvalidArgumentError(f"the graph already has a node {name!r}")
