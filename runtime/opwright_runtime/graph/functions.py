"""Functions: graphs that the nodes of another graph name in their `func` attrs."""

from collections.abc import Iterable, MutableMapping
from typing import TYPE_CHECKING, NamedTuple

from ..attr_types import Func
from .node import Node, Output

if TYPE_CHECKING:
    from .graph import Graph


class Function:
    """A graph with an order for its inputs and outputs, which it knows by name.

    `effects` are nodes that every call runs, though no output needs them.
    """

    def __init__(
        self,
        graph: "Graph",
        inputs: Iterable[Output | Node | str],
        outputs: Iterable[Output | Node | str],
        effects: Iterable[Node | str] = (),
    ) -> None:
        self.graph = graph
        self.inputs = tuple(graph.output(tensor).name for tensor in inputs)
        self.outputs = tuple(graph.output(tensor).name for tensor in outputs)
        self.effects = tuple(graph.node(node).name for node in effects)

    def needed_nodes(self) -> list[Node]:
        """The nodes that a call may run."""
        graph = self.graph
        ends = [graph.output(name).node for name in self.outputs]
        return graph.postorder([*ends, *map(graph.node, self.effects)])

    def __repr__(self) -> str:
        return f"<function of ({', '.join(self.inputs)})>"


class Library(NamedTuple):
    """The annotation under which a graph keeps its functions."""

    functions: MutableMapping[str, Function]


def funcs_of(node: Node) -> list[Func]:
    """The values of a node's `func` attrs, with lists counted item by item."""
    found: list[Func] = []
    for attr in node._op.signature.passed:
        if attr.item_type == "func" and (value := node._attrs[attr.name]):
            found += value if attr.is_list else [value]
    return found
