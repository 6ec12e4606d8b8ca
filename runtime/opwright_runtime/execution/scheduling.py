"""Decides which nodes a run needs and in what order, and refuses a run that can't be."""

import heapq
from collections.abc import Collection, Container, Sequence
from typing import Any

from ..calls.op import Op
from ..errors import InvalidArgumentError, UnimplementedError
from ..graph.builtin import OpaqueNode
from ..graph.loops import Loop, Nesting, without_back_edges
from ..graph.mutation import around_changes
from ..graph.node import Node, Output
from ..graph.static_types import empty_slots
from ..graph.traversal import Neighbours, find_cycles, postorder
from ..graph.verifying import describe_cycle, some_names
from .steps import is_refused, refuse

_LOOP_ROLES = ("enter", "next_iteration", "exit")


def schedule(
    roots: Sequence[Node], fed: Collection[Output], overridden: Container[Op[Any]]
) -> tuple[list[Node], Sequence[Node | Loop]]:
    """The nodes to run for `roots`, each after those that it needs: flat, and in loops."""

    def needs(node: Node) -> list[Node]:
        data = [arg._node for arg in node._args if arg and arg not in fed]
        return data + [n for n in node._control_inputs if not _is_replaced(n, fed)]

    order = postorder(roots, needs)
    earlier, ends = without_back_edges(needs), roots
    in_loops = [node for node in order if node._op.role in _LOOP_ROLES]
    if in_loops:
        ends = [*roots, *in_loops]
        order = postorder(ends, earlier)
    _refuse_unrunnable(order, earlier, overridden)
    _refuse_incomplete(order)
    ordered = around_changes(order).union(n for n in order if n._op.stateful)
    if len(ordered) > 1:
        order = postorder([*_by_creation(ordered, order, earlier), *ends], earlier)
    if not in_loops:
        return order, order
    nesting = Nesting(order, needs)
    for root in roots:
        nesting.require_outside(root)
    return order, nesting.root.members


def _is_replaced(node: Node, fed: Container[Output]) -> bool:
    """Whether feeds leave the node nothing to do, even as a control input."""
    outputs = node._outputs
    return bool(outputs) and not node._op.has_effects and all(o in fed for o in outputs)


def _by_creation(
    ordered: Container[Node], order: Sequence[Node], needs: Neighbours
) -> list[Node]:
    """The `ordered` nodes in the order of their creation, as far as edges allow."""
    created = order[0]._graph._nodes
    users: dict[Node, list[Node]] = {node: [] for node in order}
    waiting = dict.fromkeys(order, 0)
    for node in order:
        for needed in needs(node):
            users[needed].append(node)
            waiting[node] += 1
    ready = [(n in ordered, created[n], n) for n in order if not waiting[n]]
    heapq.heapify(ready)
    result = []
    while ready:
        is_ordered, _, node = heapq.heappop(ready)
        if is_ordered:
            result.append(node)
        for user in users[node]:
            waiting[user] -= 1
            if not waiting[user]:
                heapq.heappush(ready, (user in ordered, created[user], user))
    return result


def _refuse_unrunnable(
    order: list[Node], needs: Neighbours, overridden: Container[Op[Any]]
) -> None:
    unknown: dict[str, list[Node]] = {}
    kernelless: dict[str, list[Node]] = {}
    refused = [node for node in order if is_refused(node)]
    for node in order:
        op = node._op
        if is_refused(node):
            continue
        if isinstance(node, OpaqueNode):
            unknown.setdefault(node.opcode, []).append(node)
        elif not (op.has_kernel or op.role or op in overridden):
            kernelless.setdefault(node.opcode, []).append(node)
    reasons = [
        f"a loop, which a session can't run: {describe_cycle(cycle)}"
        for cycle in find_cycles(order, needs)[:1]
    ]
    for what, nodes in (
        ("no library defines", unknown),
        ("have no kernel", kernelless),
    ):
        if nodes:
            ops = (f"{op} ({some_names(nodes[op], 1)})" for op in sorted(nodes))
            reasons.append(f"ops that {what}: {', '.join(ops)}")
    if refused:
        # One on a branch that isn't taken does no harm, so its step will refuse.
        spared = set() if reasons else _after_switches(order, needs)
        for node in refused:
            if node not in spared:
                refuse(node)
    if reasons:
        error = UnimplementedError if unknown or kernelless else InvalidArgumentError
        raise error(f"the run needs {'; and '.join(reasons)}")


def _after_switches(order: Sequence[Node], needs: Neighbours) -> set[Node]:
    found: set[Node] = set()
    for node in order:
        if any(n in found or n._op.role == "switch" for n in needs(node)):
            found.add(node)
    return found


def _refuse_incomplete(order: Sequence[Node]) -> None:
    unfed = [n for n in order if n._op.role == "placeholder" and not any(n._args)]
    if unfed:
        others = f", as must {some_names(unfed[1:], 10)}" if unfed[1:] else ""
        raise InvalidArgumentError(
            f"it must be fed{others}", op=unfed[0].opcode, node=unfed[0].name
        )
    for node in order:
        node._require_output_counts()
        for label in empty_slots(node):
            raise InvalidArgumentError(
                f"input {label} is empty", op=node.opcode, node=node.name
            )
