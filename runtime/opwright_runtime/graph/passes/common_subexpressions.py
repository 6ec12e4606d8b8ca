"""Merges nodes that compute the same thing."""

from collections.abc import Hashable

from ...attr_types import value_key
from ..graph import Graph
from ..mutation import around_changes
from ..node import Node
from ..static_types import empty_slots
from .manager import Keep, kept_nodes


def merge_common_subexpressions(graph: Graph, keep: Keep = ()) -> bool:
    """Leave one of each set of stateless nodes with the same op, inputs and attrs."""
    kept = {*kept_nodes(graph, keep), *around_changes(graph)}
    first: dict[Hashable, Node] = {}
    changed = False
    for node in graph.postorder():
        op = node._op
        may_differ = op.takes_context or op.role == "placeholder"
        if node in kept or may_differ or empty_slots(node):
            continue
        twin = first.setdefault(_key(node), node)
        if twin is not node and node not in graph.predecessors(twin):
            graph.replace_uses(node, twin)
            graph.remove(node)
            changed = True
    return changed


def _key(node: Node) -> Hashable:
    return (
        node._op,
        tuple(node._args),
        node._arg_counts,
        frozenset(node._control_inputs),
        value_key([*node._attrs.values()]),
    )
