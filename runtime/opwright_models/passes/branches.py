"""Resolves each Switch whose predicate is constant, and the Merges that follow it."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from opwright_runtime import Graph, Node, Output
from opwright_runtime.arrays import tensors
from opwright_runtime.graph import Constant
from opwright_runtime.graph.loops import is_back_edge
from opwright_runtime.graph.static_types import empty_slots

from .edits import (
    constant_of,
    has_role,
    inherit_control_inputs,
    is_valid,
    redirect,
    to_identity,
)

# Opaque ops that may run although an input of theirs is dead.
_SURVIVORS = ("RefMerge", "ControlTrigger")


class _Branch(NamedTuple):
    """All that follows from one output of a switch being dead."""

    nodes: dict[Node, None]
    merges: dict[Node, set[int]]
    """The merges that live on, each with its dead slots."""


def resolve_branches(graph: Graph, keep: Collection[Node]) -> bool:
    changed = False
    for node in graph.postorder():
        if node in graph and node not in keep and has_role(node, "switch"):
            changed |= _resolve_switch(graph, node, keep)
    for node in graph:
        if node not in keep and has_role(node, "merge"):
            changed |= _bypass_merge(graph, node)
    return changed


def _resolve_switch(graph: Graph, switch: Node, keep: Collection[Node]) -> bool:
    data, predicate = switch.arg(0), switch.arg(1)
    value = constant_of(predicate)
    if data is None or predicate is None or value is None:
        return False
    if value.size != 1 or not is_valid(switch):
        return False
    taken = int(bool(value.item()))
    dead = _follow(graph, graph.outputs_of(switch)[1 - taken])
    if switch in dead.nodes or not _can_remove(graph, dead, keep):
        return False
    for merge, slots in dead.merges.items():
        _drop_slots(graph, merge, slots)
    for node in dead.nodes:
        for user in graph.control_users(node):
            graph.remove_control_edge(node, user)
    graph.remove(*dead.nodes)
    inherit_control_inputs(to_identity(switch, data, taken), [predicate.node])
    return True


def _follow(graph: Graph, output: Output) -> _Branch:
    nodes: dict[Node, None] = {}
    slots: dict[Node, set[int]] = defaultdict(set)
    pending: list[tuple[Node, int | None]] = [*graph.uses(output)]
    while pending:
        node, position = pending.pop()
        if node in nodes:
            continue
        if has_role(node, "merge"):
            if position is None:  # a dead control input doesn't stop a merge
                continue
            slots[node].add(position)
            if not slots[node].issuperset(_entry_slots(node)):
                continue
        nodes[node] = None
        pending += graph.uses(node)
        pending += [(user, None) for user in graph.control_users(node)]
    return _Branch(nodes, {n: dead for n, dead in slots.items() if n not in nodes})


def _entry_slots(merge: Node) -> list[int]:
    """All but a loop's back edge, which is dead whenever the loop isn't entered."""
    sources = enumerate(map(merge.arg, range(merge.arity)))
    return [n for n, arg in sources if not (arg and is_back_edge(arg.node, merge))]


def _can_remove(graph: Graph, dead: _Branch, keep: Collection[Node]) -> bool:
    if any(node in keep or node.opcode in _SURVIVORS for node in dead.nodes):
        return False
    for merge, slots in dead.merges.items():
        # Dropping slots renumbers the rest, which only a constant index makes up for.
        index_is_read = graph.uses(graph.outputs_of(merge)[1])
        if merge in keep or (index_is_read and merge.arity - len(slots) > 1):
            return False
    return True


def _drop_slots(graph: Graph, merge: Node, slots: set[int]) -> None:
    live = [position for position in range(merge.arity) if position not in slots]
    index = graph.outputs_of(merge)[1]
    if graph.uses(index):
        constant = Constant(graph, tensors.to_array(live[0], index.dtype, "the index"))
        graph.add_control_edge(merge, constant)
        redirect(index, graph.output(constant))
    (name,) = graph.inputs_of(merge)
    graph.set_inputs(merge, {name: [merge.arg(position) for position in live]})


def _bypass_merge(graph: Graph, merge: Node) -> bool:
    if merge.arity != 1 or empty_slots(merge) or graph.control_inputs(merge):
        return False
    source = merge.arg(0)
    if source is None or source.node is merge:
        return False
    _drop_slots(graph, merge, set())
    to_identity(merge, source)
    return True
