"""Finds all that is wrong with a graph, without running it."""

from collections.abc import Sequence
from typing import NamedTuple

from .graph import Graph
from .loops import without_back_edges
from .node import Node
from .static_types import empty_slots, types_of
from .traversal import find_cycles, postorder
from .type_checks import require_type


class Problem(NamedTuple):
    node: Node
    message: str

    def __str__(self) -> str:
        return f"node {self.node.name!r} ({self.node.opcode}): {self.message}"


def verify(graph: Graph) -> list[Problem]:
    """Every empty slot, cycle, and node whose dtypes or shapes conflict, in node order.

    A conflict is reported where it arises, and not again downstream.
    """
    require_type(graph, Graph, "verify needs a Graph")
    earlier = without_back_edges()
    found = find_cycles(postorder(graph, earlier), earlier)
    cycles = {_oldest_first(cycle)[0]: cycle for cycle in found}
    problems = []
    for node in graph:
        messages = [f"input {label} is empty" for label in empty_slots(node)]
        if node in cycles:
            messages.append(describe_cycle(cycles[node]))
        if (error := types_of(node).error) is not None:
            messages.append(error.message)
        problems += [Problem(node, message) for message in messages]
    return problems


def describe_cycle(cycle: Sequence[Node]) -> str:
    return f"there is a cycle through {some_names(_oldest_first(cycle), 10)}"


def some_names(nodes: Sequence[Node], limit: int) -> str:
    names = ", ".join(repr(node.name) for node in nodes[:limit])
    return f"{names} and {len(nodes) - limit} more" if nodes[limit:] else names


def _oldest_first(nodes: Sequence[Node]) -> list[Node]:
    return sorted(nodes, key=lambda node: node._graph._nodes[node])
