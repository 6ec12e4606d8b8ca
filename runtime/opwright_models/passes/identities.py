"""Removes the nodes that only pass a tensor on."""

from collections.abc import Collection

from opwright_runtime import Graph, Node
from opwright_runtime.graph import OpaqueNode

from .edits import has_role, is_op, move_control_users, redirect

# These give a reference to a variable, and an Identity is what reads its value.
_REFERENCE_OPS = ("Variable", "TemporaryVariable", "Assign", "Apply", "Scatter", "Ref")


def remove_identities(graph: Graph, keep: Collection[Node]) -> bool:
    changed = False
    for node in graph.postorder():
        if node in keep or not is_op(node, "Identity", "StopGradient", "Snapshot"):
            continue
        source = node.arg(0)
        if source is None or graph.control_inputs(node):
            continue
        if _is_needed_after(source.node, node):
            continue
        redirect(graph.output(node), source)
        move_control_users(node, source.node)
        graph.remove(node)
        changed = True
    return changed


def _is_needed_after(producer: Node, identity: Node) -> bool:
    is_opaque = isinstance(producer, OpaqueNode)
    if producer is identity or (
        is_opaque and producer.opcode.startswith(_REFERENCE_OPS)
    ):
        return True
    # A control edge can't name an output, so an Identity stands for a switch's branch.
    may_branch = is_opaque or has_role(producer, "switch")
    return may_branch and bool(identity.graph.control_users(identity))
