"""Removes the nodes that only pass a tensor on."""

from collections.abc import Collection

from opwright_runtime import Graph, Node, Output
from opwright_runtime.graph import OpaqueNode

from .edits import (
    constant_of,
    guarded_nodes,
    has_role,
    is_op,
    is_valid,
    move_control_users,
    redirect,
    slots_of,
)

# These give a reference to a variable, and an Identity is what reads its value.
_REFERENCE_OPS = ("Variable", "TemporaryVariable", "Assign", "Apply", "Scatter", "Ref")


def remove_identities(graph: Graph, keep: Collection[Node]) -> bool:
    order = graph.postorder()
    guarded = guarded_nodes(graph)
    changed = False
    for node in order:
        sources = _passed_on(node, node in guarded)
        if not sources or node in keep or graph.control_inputs(node):
            continue
        if any(_is_needed_after(source.node, node) for source in sources):
            continue
        for output, source in zip(graph.outputs_of(node), sources, strict=True):
            redirect(output, source)
        move_control_users(node, sources[0].node)
        graph.remove(node)
        changed = True
    return changed


def _passed_on(node: Node, is_guarded: bool) -> list[Output]:
    """The tensor that each output equals; nothing if the node does any work."""
    if not is_op(node, "Identity", "StopGradient", "IdentityN", "Mul"):
        return []
    inputs = slots_of(node)
    if len(inputs) < node.arity:
        return []
    if node.opcode == "Mul":  # TensorFlow's swish multiplies by its beta of 1
        x, y = inputs
        return [x] if _is_one(y, node) else [y] if _is_one(x, node) else []
    # Each output of an IdentityN waits for all of its inputs.
    return [] if len(inputs) > 1 and is_guarded else inputs


def _is_one(factor: Output, product: Node) -> bool:
    value = constant_of(factor)
    if value is None or value.ndim or value.dtype.kind != "f" or value != 1:
        return False
    return is_valid(product) and not product.graph.control_inputs(factor.node)


def _is_needed_after(producer: Node, identity: Node) -> bool:
    is_opaque = isinstance(producer, OpaqueNode)
    if producer is identity or (
        is_opaque and producer.opcode.startswith(_REFERENCE_OPS)
    ):
        return True
    # A control edge can't name an output, so an Identity stands for a switch's branch.
    may_branch = is_opaque or has_role(producer, "switch", "enter", "exit")
    return may_branch and bool(identity.graph.control_users(identity))
