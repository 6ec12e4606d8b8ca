"""Finds the loops that nodes with the roles enter, next_iteration and exit spell out."""

from collections.abc import Sequence
from typing import Any

from ..errors import InvalidArgumentError, ResourceExhaustedError
from .node import Node
from .traversal import Neighbours, find_cycles, postorder, predecessors

MAX_NESTING = 64
"""Of loops in loops, and of calls in calls."""


class Loop:
    """The nodes that run once in each iteration. The outermost is the graph itself."""

    def __init__(self, name: str = "", outer: "Loop | None" = None) -> None:
        self.name = name
        self.outer = outer
        self.depth: int = outer.depth + 1 if outer else 0
        self.members: list[Node | Loop] = []
        """Each after those that it needs. An inner loop counts as one."""
        self.entries: list[Node] = []
        """The nodes of the outer loop that bring tensors in."""
        self.inner: dict[str, Loop] = {}


def is_back_edge(before: Node, after: Node) -> bool:
    """Whether `after` gets what `before` made in the previous iteration."""
    return after._op.role == "merge" and before._op.role == "next_iteration"


def without_back_edges(needs: Neighbours = predecessors) -> Neighbours:
    def earlier(node: Node) -> Any:
        if node._op.role != "merge":
            return needs(node)
        return [before for before in needs(node) if not is_back_edge(before, node)]

    return earlier


def is_invariant(entry: Node) -> bool:
    """Whether a node of the role enter serves every iteration, or the first alone."""
    return bool(_attr_of_type(entry, "bool"))


def _attr_of_type(node: Node, type: str) -> Any:
    passed = node._op.signature.passed
    return next(node._attrs[attr.name] for attr in passed if attr.type == type)


class Nesting:
    """Sorts nodes into loops. `order` has each after its needs, back edges aside."""

    def __init__(self, order: Sequence[Node], needs: Neighbours) -> None:
        self.root = Loop()
        self._homes: dict[Node | Loop, Loop] = {}
        self._seen_in: dict[Node, Loop] = {}
        """Where each node's outputs can be read."""
        self._needs: dict[Any, list[Any]] = {}
        earlier = without_back_edges(needs)
        for node in order:
            self._place(node, [*earlier(node)])
        for node in order:
            for before in needs(node):
                if is_back_edge(before, node):
                    self._require_same_loop(before, node)
        for loop in (self.root, *(m for m in self._homes if isinstance(m, Loop))):
            self._sort(loop)

    def require_outside(self, node: Node) -> None:
        if (loop := self._seen_in[node]).outer:
            raise _refusal(
                node, f"it is inside the loop {loop.name!r}, so it can't be fetched"
            )

    def _place(self, node: Node, needed: Sequence[Node]) -> None:
        loops = (self._seen_in[before] for before in needed)
        home = max(loops, key=lambda loop: loop.depth, default=self.root)
        self._add(node, home)
        for before in needed:
            self._link(before, node)
        self._seen_in[node] = home
        role = node._op.role
        if role == "enter":
            self._seen_in[node] = loop = self._entered_by(node, home)
            loop.entries.append(node)
            self._needs[loop].append(node)
        elif role in ("exit", "next_iteration") and home.outer is None:
            raise _refusal(node, "its input is not inside a loop")
        elif role == "exit" and home.outer:
            self._seen_in[node] = home.outer

    def _entered_by(self, node: Node, home: Loop) -> Loop:
        name = _attr_of_type(node, "string")
        if name not in home.inner:
            if home.depth == MAX_NESTING:
                message = f"loops nest more than {MAX_NESTING} deep"
                raise ResourceExhaustedError(message, op=node.opcode, node=node.name)
            home.inner[name] = Loop(name, home)
            self._add(home.inner[name], home)
        return home.inner[name]

    def _add(self, member: Node | Loop, home: Loop) -> None:
        home.members.append(member)
        self._homes[member] = home
        self._needs[member] = []

    def _link(self, before: Node, after: Node) -> None:
        """Order two members of the loop in which `before` is read."""
        level = self._seen_in[before]
        member: Node | Loop = after
        while self._homes[member].depth > level.depth:
            member = self._homes[member]
        if self._homes[member] is not level:
            raise _refusal(
                after,
                "its inputs come from two loops, "
                f"{level.name!r} and {self._homes[member].name!r}",
            )
        if before._op.role == "exit":
            self._needs[member].append(self._homes[before])
        elif before._op.role != "enter":
            self._needs[member].append(before)

    def _require_same_loop(self, before: Node, after: Node) -> None:
        if self._homes[before] is not self._homes[after]:
            name = self._homes[before].name
            raise _refusal(after, f"it is not in the loop {name!r} of {before.name!r}")

    def _sort(self, loop: Loop) -> None:
        members: list[Any] = loop.members
        order: list[Any] = postorder(members, self._needs.__getitem__)
        for cycle in find_cycles(order, self._needs.__getitem__):
            name = next(member.name for member in cycle if isinstance(member, Loop))
            raise InvalidArgumentError(f"the loop {name!r} needs its own result")
        loop.members = order


def _refusal(node: Node, reason: str) -> InvalidArgumentError:
    return InvalidArgumentError(reason, op=node.opcode, node=node.name)
