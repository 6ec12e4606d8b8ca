"""Removes what the outputs don't need."""

from collections.abc import Collection

from opwright_runtime import Graph, Node
from opwright_runtime.graph.passes import remove_dead_nodes


def prune(graph: Graph, keep: Collection[Node]) -> bool:
    return remove_dead_nodes(graph, keep)
