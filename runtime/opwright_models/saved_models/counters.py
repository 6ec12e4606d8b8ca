"""Frees signatures from updating the counters that none of their results depends on.

Keras's recurrent layers advance their dropout's seed even when they don't train.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

import opwright_tf as ops
from opwright_runtime import Graph, Node, Output
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.graph.functions import funcs_of
from opwright_runtime.graph.traversal import postorder, producers

from ..passes.edits import (
    has_role,
    move_control_users,
    on_branches,
    slots_of,
    source_of,
)
from .freezing import is_reader
from .meta_graphs import Signatures, node_name
from .resources import Resource, is_writer, resource_of


def skip_idle_counters(
    graph: Graph, values: Mapping[Node, Array], signatures: Signatures
) -> None:
    """Nothing waits any more for an integer variable that leads only to itself."""
    counters: dict[Resource, list[Node]] = defaultdict(list)
    integers = {
        node: None for node, value in values.items() if value.dtype.kind in "iu"
    }
    for node in integers:
        counters[resource_of(node)].append(node)
    if not counters:
        return
    results, deliberate = set[Node](), set[Node]()
    for signature in signatures.values():
        targets = [x for x in signature.outputs.values() if node_name(x) in graph]
        ends = [graph.node(node_name(name)) for name in targets]
        tensors = [
            x for x, end in zip(targets, ends, strict=True) if graph.outputs_of(end)
        ]
        results.update(ends)
        needed = graph.postorder(ends)
        if not any(_is_computed(graph.output(name)) for name in tensors):
            deliberate.update(filter(is_writer, needed))
        deliberate.update(node for node in needed if _sets_anew(node, integers))
    kept, idle = results | deliberate | on_branches(graph), set[Node]()
    for handles in counters.values():
        reached = postorder(handles, _readers)
        if not any(node in kept or _acts_beyond(node, handles) for node in reached):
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


def _is_computed(result: Output) -> bool:
    """If no result of a signature is, its updates are all that it is called for."""
    return not has_role(source_of(result).node, "constant", "placeholder")


def _sets_anew(node: Node, variables: Collection[Node]) -> bool:
    """Whether it assigns a value that doesn't follow from the variable's old one."""
    if node.opcode not in ("Assign", "AssignVariableOp") or node.arity != 2:
        return False
    variable, value = (source_of(slot).node for slot in slots_of(node))
    return variable in variables and variable not in postorder([value], producers)


def _acts_beyond(node: Node, handles: Collection[Node]) -> bool:
    if is_writer(node):
        return source_of(slots_of(node)[0]).node not in handles
    if funcs_of(node):
        return True
    is_harmless = node in handles or is_reader(node) or "Stateless" in node.opcode
    return node.graph.is_stateful(node) and not is_harmless
