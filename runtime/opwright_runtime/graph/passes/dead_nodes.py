"""Removes the nodes that no kept node needs."""

from ..graph import Graph
from .manager import Keep, kept_nodes


def remove_dead_nodes(graph: Graph, keep: Keep) -> bool:
    """Remove all that a run of `keep` would not run, stateful or not."""
    live = set(graph.postorder([*kept_nodes(graph, keep)]))
    dead = [node for node in graph if node not in live]
    graph.remove(*dead)
    return bool(dead)
