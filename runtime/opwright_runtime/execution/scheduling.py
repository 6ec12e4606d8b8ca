"""Decides which nodes a run needs and in what order, and refuses a run that can't be."""

import heapq
from collections.abc import Collection, Container, Sequence

from ..errors import InvalidArgumentError
from ..graph.loops import Loop, Nesting, without_back_edges
from ..graph.mutation import around_changes
from ..graph.node import Node, Output
from ..graph.static_types import empty_slots
from ..graph.traversal import Neighbours, postorder
from ..graph.verifying import some_names
from .obstacles import Obstacles

_LOOP_ROLES = ("enter", "next_iteration", "exit")


def schedule(
    roots: Sequence[Node], fed: Collection[Output], obstacles: Obstacles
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
    obstacles.check(order, earlier)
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
