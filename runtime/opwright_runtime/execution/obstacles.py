"""Finds what keeps a run from starting, and reports all of it in one error."""

from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ..calls.op import Op
from ..errors import InvalidArgumentError, OpError, UnimplementedError
from ..graph.builtin import OpaqueKernel, OpaqueKernels, OpaqueNode, Refusal
from ..graph.functions import funcs_of
from ..graph.graph import Graph
from ..graph.node import Node
from ..graph.traversal import Neighbours, find_cycles
from ..graph.verifying import describe_cycle, some_names


def opaque_kernel(root: Graph, node: Node) -> OpaqueKernel | None:
    if not isinstance(node, OpaqueNode):
        return None
    return (root.annot(OpaqueKernels) or OpaqueKernels()).get(node.opcode)


class Obstacles(NamedTuple):
    root: Graph
    """The session's graph, which holds all functions."""
    overridden: Container[Op[Any]] = ()
    outer: Sequence[Node] = ()
    """When a function is planned, the nodes of `root` that the run needs."""

    def check(self, order: list[Node], needs: Neighbours) -> None:
        """Raise if these nodes, which are in the order of a run, can't be run."""
        cycles = [
            f"a loop, which a session can't run: {describe_cycle(cycle)}"
            for cycle in find_cycles(order, needs)[:1]
        ]
        blocked = [node for node in order if self.blocks(node)]
        if blocked:
            # A refused node does no harm on a branch that isn't taken.
            spared = _after_switches(order, needs)
            blocked = [n for n in blocked if not (n in spared and n.annot(Refusal))]
        if blocked:
            raise self.error([*blocked, *self.within([*order, *self.outer])], cycles)
        if cycles:
            raise InvalidArgumentError(f"the run needs {cycles[0]}")

    def blocks(self, node: Node) -> bool:
        op = node._op
        if node.annot(Refusal):
            return True
        if isinstance(node, OpaqueNode):
            return opaque_kernel(self.root, node) is None
        return not (op.has_kernel or op.role or op in self.overridden)

    def within(self, nodes: Iterable[Node]) -> list[Node]:
        """The nodes that can't run, among these and in the functions that they call."""
        pending, seen = [*nodes], set[str]()
        for node in pending:
            for func in funcs_of(node):
                if func.name not in seen:
                    seen.add(func.name)
                    with suppress(KeyError, OpError):  # a call of it reports that
                        function = self.root.functions[func.name]
                        pending += function.needed_nodes()
        return [node for node in pending if self.blocks(node)]

    @staticmethod
    def error(blocked: Iterable[Node], needs: Sequence[str] = ()) -> OpError:
        """Gives each refusal once, and then each op that is missing."""
        refused: dict[str, Node] = {}
        missing: dict[str, dict[str, list[Node]]] = {}
        for node in dict.fromkeys(blocked):
            if refusal := node.annot(Refusal):
                refused.setdefault(refusal, node)
                continue
            is_opaque = isinstance(node, OpaqueNode)
            fault = "no library defines" if is_opaque else "have no kernel"
            missing.setdefault(fault, {}).setdefault(node.opcode, []).append(node)
        needs = [*needs]
        for fault, nodes in sorted(missing.items(), reverse=True):
            ops = (f"{op} ({some_names(nodes[op], 1)})" for op in sorted(nodes))
            needs.append(f"ops that {fault}: {', '.join(ops)}")
        parts = [f"node {n.name!r} ({n.opcode}): {why}" for why, n in refused.items()]
        if needs:
            parts.append(f"the run needs {'; and '.join(needs)}")
        if not refused:
            return UnimplementedError(parts[0])
        why, first = next(iter(refused.items()))
        message = "; and ".join([why, *parts[1:]])
        return UnimplementedError(message, op=first.opcode, node=first.name)


def _after_switches(order: Sequence[Node], needs: Neighbours) -> set[Node]:
    found: set[Node] = set()
    for node in order:
        if any(n in found or n._op.role == "switch" for n in needs(node)):
            found.add(node)
    return found
