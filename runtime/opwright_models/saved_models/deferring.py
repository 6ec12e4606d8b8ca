"""Finds the nodes of the restore and init ops that can't run when a model is loaded.

An unknown op may set up a variable or a table. So that nothing is lost in silence, the
variable is then refused, and the table's readers wait for the nodes that fill it.
"""

import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from opwright_runtime import Graph, Node, Output
from opwright_runtime.execution.obstacles import Obstacles, opaque_kernel
from opwright_runtime.graph.functions import funcs_of
from opwright_runtime.graph.traversal import postorder

from ..passes.edits import has_role, is_op, on_branches, slots_of, source_of
from .freezing import CARRIERS, is_reader
from .resources import (
    TABLE_READERS,
    Resource,
    is_variable,
    is_writer,
    may_give_handle,
    resource_of,
)


class Deferred(NamedTuple):
    nodes: set[Node]
    changes: dict[Resource, list[Node]]
    """For each resource that can't be set up, the nodes that change it."""
    causes: dict[Resource, set[str]]
    """And the unknown ops that are to blame."""


def find_deferred(
    setup: Sequence[Node], obstacles: Obstacles, fed: Collection[str]
) -> Deferred:
    """The nodes of `setup` that need an unknown op, or a resource which one changes.

    A placeholder that the loader doesn't feed counts as such an op.
    """
    blocked: dict[str, list[Node]] = defaultdict(list)
    for node in setup:
        if has_role(node, "placeholder") and not node.arity and node.name not in fed:
            blocked[f"the unfed placeholder {node.name!r}"].append(node)
        elif node.opcode not in CARRIERS:
            for inner in obstacles.within([node]):
                blocked[inner.opcode].append(node)
    if not blocked:
        return Deferred(set(), {}, {})
    graph, inside = setup[0].graph, set(setup)
    branches = on_branches(graph)
    resources = {
        node: resource_of(node)
        for node in filter(may_give_handle, setup)
        if is_variable(node) or not opaque_kernel(obstacles.root, node)
    }
    sharers: dict[Resource, list[Node]] = defaultdict(list)
    for node, resource in resources.items():
        sharers[resource].append(node)
    changed = {node: _changed_by(node, resources) for node in setup}

    def affected(node: Node) -> Iterator[Node]:
        yield from (use.node for use in graph.uses(node) if use.node in inside)
        yield from (other for each in changed[node] for other in sharers[each])
        # A branch or loop can't be cut in two.
        yield from filter(branches.__contains__, graph.predecessors(node))
        if node in branches:
            yield from filter(inside.__contains__, graph.successors(node))

    found = Deferred(set(), defaultdict(list), defaultdict(set))
    for opcode, nodes in blocked.items():
        reached = postorder(nodes, affected)
        found.nodes.update(reached)
        for resource in {resources[node] for node in reached if node in resources}:
            found.causes[resource].add(opcode)
    for node in filter(found.nodes.__contains__, setup):
        for resource in changed[node]:
            found.changes[resource].append(node)
    _warn_of_lost_effects(graph, blocked, changed, inside)
    return found


def _changed_by(node: Node, resources: Mapping[Node, Resource]) -> list[Resource]:
    """The resources that the node may change."""
    is_harmless = is_reader(node) or node.opcode in (*CARRIERS, *TABLE_READERS)
    if is_harmless or not (node.graph.is_stateful(node) or funcs_of(node)):
        return []
    sources = [_origin(slot).node for slot in slots_of(node)]
    if is_writer(node):
        return [resources[source] for source in sources[:1] if source in resources]
    # Any other op gets only the value of a TensorFlow 1 variable.
    handles = (n for n in sources if not n.opcode.startswith("Variable"))
    return [resources[source] for source in handles if source in resources]


def _origin(output: Output) -> Output:
    """The tensor that enters a branch or a loop as this one."""
    seen = set()
    while (output := source_of(output)) not in seen:
        seen.add(output)
        node = output.node
        is_passed_on = node.opcode in CARRIERS or is_op(node, "Switch", "Enter")
        if is_passed_on or is_writer(node):
            output = next(iter(slots_of(node)), output)
    return output


def _warn_of_lost_effects(
    graph: Graph,
    blocked: Mapping[str, list[Node]],
    changed: Mapping[Node, list[Resource]],
    inside: Collection[Node],
) -> None:
    for opcode, nodes in blocked.items():
        for node in nodes:
            if not changed[node] and not any(
                u.node in inside for u in graph.uses(node)
            ):
                warnings.warn(
                    f"loading skips the node {node.name!r} of the restore or init op, "
                    f"since it can't run {opcode}",
                    stacklevel=1,
                )
                break
