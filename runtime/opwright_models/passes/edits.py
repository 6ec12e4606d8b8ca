"""The questions and small rewrites that the passes share."""

from collections.abc import Callable, Iterable

import opwright_tf as ops
from opwright_runtime import Func, Graph, Node, Output
from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.graph.static_types import constant_value, types_of
from opwright_runtime.graph.traversal import postorder

from ..stored import copy_device


def has_role(node: Node, *roles: str) -> bool:
    return node.graph.role_of(node) in roles


def is_op(node: Node, *opcodes: str) -> bool:
    """Whether the node is one of these bundled ops, and not a user's namesake."""
    return node.opcode in opcodes and node.dialect is ops.dialect


def is_valid(node: Node) -> bool:
    """A node that breaks its op's rules must stay, for a run to report."""
    return types_of(node).error is None


def constant_of(output: Output | None) -> Array | None:
    """The tensor, if a constant node gives it."""
    if output is None or not has_role(output.node, "constant"):
        return None
    return constant_value(output.node) if is_valid(output.node) else None


def const(graph: Graph, value: Array) -> Node:
    return ops.Const(graph, value=value, dtype=dtypes.name_of(value.dtype))


def slots_of(node: Node) -> list[Output]:
    """What the filled slots hold."""
    return [arg for arg in map(node.arg, range(node.arity)) if arg is not None]


def source_of(output: Output) -> Output:
    """The tensor that any Identity nodes before this one pass on."""
    seen = set()
    while is_op(output.node, "Identity", "IdentityN") and output not in seen:
        seen.add(output)
        output = output.node.arg(output.index) or output
    return output


def stated_dtype(output: Output) -> str | None:
    """The file's word for a dtype, which spares inferring all that lies upstream."""
    return output._declared_dtype or output.dtype


def on_branches(graph: Graph) -> set[Node]:
    """The nodes that may be on a branch or in a loop."""
    return _downstream(graph, filter(_may_branch, graph))


def guarded_nodes(graph: Graph) -> set[Node]:
    """The nodes that may be on a branch or in a loop, or that wait for an effect."""
    return _downstream(
        graph, (n for n in graph if _may_branch(n) or graph.is_stateful(n))
    )


def _may_branch(node: Node) -> bool:
    return has_role(node, "switch", "enter") or node.opcode in ("RefSwitch", "RefEnter")


def _downstream(graph: Graph, nodes: Iterable[Node]) -> set[Node]:
    return set(postorder(nodes, graph.successors))


def replace_funcs(node: Node, replace: Callable[[Func], Func]) -> None:
    attrs = node.graph.attrs_of(node)
    for attr in node.graph.signature_of(node).passed:
        if attr.item_type == "func":
            value = attrs[attr.name]
            new = [*map(replace, value)] if attr.is_list else replace(value)
            setattr(node, attr.param, new)


def redirect(old: Output, new: Output) -> None:
    """Move every reader. Unlike `Graph.replace_uses`, this reaches round a loop."""
    graph = old.node.graph
    for user, position in graph.uses(old):
        graph.set_arg(user, position, new)


def move_control_users(old: Node, new: Node) -> None:
    graph = old.graph
    for user in graph.control_users(old):
        graph.remove_control_edge(old, user)
        graph.add_control_edge(new, user)


def inherit_control_inputs(heir: Node, nodes: Iterable[Node]) -> None:
    """Control inputs order effects and tie a node to a branch, so they carry over."""
    graph = heir.graph
    for node in nodes:
        for before in graph.control_inputs(node):
            graph.add_control_edge(before, heir)


def substitute(old: Node, new: Node, port: int = 0) -> None:
    """Give `new` the name and readers of `old`, whose other outputs must be unused."""
    graph, name = old.graph, old.name
    redirect(graph.outputs_of(old)[port], graph.output(new))
    move_control_users(old, new)
    graph.remove(old)
    new.name = name if port == 0 else graph.unique_name(f"{name}/output_{port}")


def to_identity(node: Node, source: Output, port: int = 0) -> Node:
    """Replace a node whose output `port` is known to equal `source`."""
    identity = ops.Identity(node.graph, source)
    inherit_control_inputs(identity, [node])
    copy_device(node, identity)
    substitute(node, identity, port)
    return identity
