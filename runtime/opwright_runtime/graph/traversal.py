"""Walks over graphs. None recurses, and each takes time linear in what it visits."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from .node import Node

Neighbours = Callable[[Node], Iterable[Node]]


def producers(node: Node) -> list[Node]:
    """The node behind each filled slot."""
    return [arg._node for arg in node._args if arg is not None]


def predecessors(node: Node) -> list[Node]:
    return [*producers(node), *node._control_inputs]


def successors(node: Node) -> list[Node]:
    users = [use.node for output in node._outputs for use in output._uses]
    return [*users, *node._control_users]


def postorder(roots: Iterable[Node], before: Neighbours = predecessors) -> list[Node]:
    """`roots` and all that they need, each after its needs unless a cycle forbids."""
    order: list[Node] = []
    seen: set[Node] = set()
    for root in roots:
        if root in seen:
            continue
        seen.add(root)
        path, pending = [root], [iter(before(root))]
        while path:
            for node in pending[-1]:
                if node not in seen:
                    seen.add(node)
                    path.append(node)
                    pending.append(iter(before(node)))
                    break
            else:
                pending.pop()
                order.append(path.pop())
    return order


def find_cycles(
    order: list[Node], before: Neighbours = predecessors
) -> list[list[Node]]:
    """Each group of nodes that all depend on each other, among a `postorder`."""
    after: dict[Node, list[Node]] = {node: [] for node in order}
    for node in order:
        for needed in before(node):
            after[needed].append(node)
    # Kosaraju's algorithm: what is left downstream of a node is its component.
    cycles = []
    placed: set[Node] = set()
    for root in reversed(order):
        if root in placed:
            continue
        placed.add(root)
        members = [root]
        for member in members:
            for node in after[member]:
                if node not in placed:
                    placed.add(node)
                    members.append(node)
        if len(members) > 1 or root in after[root]:
            cycles.append(members)
    return cycles


def nodes_between(old: Node, new: Node) -> set[Node]:
    """Nodes that `new` needs, among them each one through which it needs `old`.

    What `old` itself needs can't lie between the two. Marking that at twice the pace
    ends the search near a local rewrite, instead of at the top of the graph.
    """
    above_old = {old}
    marking = _breadth_first(old, above_old)
    found: set[Node] = set()
    pending = deque([new])
    while pending:
        next(marking, None)
        next(marking, None)
        node = pending.popleft()
        if node not in found and node not in above_old:
            found.add(node)
            pending.extend(predecessors(node))
    return (found - above_old) | {new}


def _breadth_first(root: Node, seen: set[Node]) -> Iterator[None]:
    pending = deque([root])
    while pending:
        for node in predecessors(pending.popleft()):
            if node not in seen:
                seen.add(node)
                pending.append(node)
        yield
