"""Drops control edges that wait for nothing, such as those that freezing leaves."""

from collections.abc import Collection

from opwright_runtime import Graph, Node

from .edits import has_role, is_op


def drop_idle_control_edges(graph: Graph, keep: Collection[Node]) -> bool:
    idle: set[Node] = set()  # nodes that have no effect, and are on no branch
    changed = False
    for node in graph.postorder():
        if not (has_role(node, "constant") or is_op(node, "NoOp", "Identity")):
            continue
        if idle.issuperset(graph.predecessors(node)):
            idle.add(node)
            for user in graph.control_users(node):
                graph.remove_control_edge(node, user)
                changed = True
    return changed
