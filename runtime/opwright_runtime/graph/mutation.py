"""Finds the tensors that nodes change in place.

Such a tensor's value depends on when it is read. So it never counts as a constant, and
no node that makes, reads or changes it is folded, merged, fused or reordered.
"""

from collections.abc import Iterable

from ..model.signature import flatten
from .node import Node, Output


def changed_by(node: Node) -> list[Output]:
    """What the node's mutable slots hold."""
    signature = node._op.signature
    if not signature.mutates:
        return []
    slots = node._inputs()
    entries = [slots[arg.name] for arg in signature.inputs if arg.mutable]
    return [output for output in flatten(entries) if output is not None]


def is_changed(output: Output) -> bool:
    users = {use.node for use in output._uses if use.node._op.signature.mutates}
    return any(output in changed_by(user) for user in users)


def around_changes(nodes: Iterable[Node]) -> set[Node]:
    """The nodes that make, read or change a tensor which one of `nodes` changes."""
    changed = {output for node in nodes for output in changed_by(node)}
    users = {use.node for output in changed for use in output._uses}
    return users.union(output._node for output in changed)
