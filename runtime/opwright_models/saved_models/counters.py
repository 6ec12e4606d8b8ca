"""Frees signatures from updating the counters that none of their results depends on.

Keras's recurrent layers advance their dropout's seed even when they don't train.
"""

from collections.abc import Collection, Iterator, Mapping

from opwright_runtime import Graph, Node
from opwright_runtime.dtypes import Array
from opwright_runtime.graph.functions import funcs_of
from opwright_runtime.graph.traversal import postorder

from ..passes.edits import inherit_control_inputs, on_branches, slots_of, source_of
from .freezing import is_reader, is_writer


def skip_idle_counters(
    graph: Graph, values: Mapping[Node, Array], promised: Collection[str]
) -> None:
    """Nothing waits any more for an integer variable that leads only to itself."""
    counters = [node for node, value in values.items() if value.dtype.kind in "iu"]
    branches, idle = on_branches(graph), set[Node]()
    for counter in counters:
        reached = postorder([counter], _readers)
        if not any(
            node.name in promised or node in branches or _acts_beyond(node, counter)
            for node in reached
        ):
            idle.update(reached)
    for node in filter(idle.__contains__, graph.postorder(list(idle))):
        for user in graph.control_users(node):
            graph.remove_control_edge(node, user)
            inherit_control_inputs(user, [node])


def _readers(node: Node) -> Iterator[Node]:
    graph = node.graph
    return (use.node for output in graph.outputs_of(node) for use in graph.uses(output))


def _acts_beyond(node: Node, counter: Node) -> bool:
    if is_writer(node):
        return source_of(slots_of(node)[0]).node is not counter
    if funcs_of(node):
        return True
    is_harmless = node is counter or is_reader(node) or "Stateless" in node.opcode
    return node.graph.is_stateful(node) and not is_harmless
