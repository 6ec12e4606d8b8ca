"""Frees signatures from updating the counters that none of their results depends on.

Keras's recurrent layers advance their dropout's seed even when they don't train.
"""

from collections.abc import Collection, Iterator, Mapping

import opwright_tf as ops
from opwright_runtime import Graph, Node
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.graph.functions import funcs_of
from opwright_runtime.graph.traversal import postorder

from ..passes.edits import move_control_users, on_branches, slots_of, source_of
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
    awaited = [node for node in graph if node in idle and graph.control_users(node)]
    # What they in turn wait for, such as an Assert, must still run.
    stand_ins: dict[Node, Node] = {}
    for node in filter(idle.__contains__, graph.postorder(awaited)):
        name = graph.unique_name(f"{node.name}/skipped")
        stand_ins[node] = ops.NoOp(graph, name=name)
        for before in graph.predecessors(node):
            graph.add_control_edge(stand_ins.get(before, before), stand_ins[node])
        move_control_users(node, stand_ins[node])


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
