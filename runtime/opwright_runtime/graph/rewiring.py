"""Edits that span several nodes: replacing all uses, and removal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..arrays import tensors
from ..errors import InvalidArgumentError
from .builtin import Constant
from .node import Node, Output, Source
from .traversal import nodes_between, successors

if TYPE_CHECKING:
    from .graph import Graph


def replace_uses(graph: "Graph", old: Output | Node, new: Source) -> None:
    if isinstance(old, Output):
        old_node, olds = old._node, [graph.output(old)]
    else:
        old_node = graph.node(old)
        olds = old_node._outputs
    whole_nodes = isinstance(old, Node) and isinstance(new, Node)
    count = (
        len(graph.node(new)._outputs) if isinstance(new, Node) and whole_nodes else 1
    )
    for output in olds[count:]:
        if any(use.node is not new for use in output._uses):
            raise InvalidArgumentError(
                f"output {output.name!r} is in use, and the replacement has none for it"
            )
    if not isinstance(new, Node | Output):
        dtype = olds[0].dtype if olds else None
        new = Constant(graph, tensors.to_array(new, dtype, "the replacement"))
    if isinstance(new, Node) and whole_nodes:
        new_node, news = new, new._outputs
    else:
        news = [graph.output(new)]
        new_node = news[0]._node

    spared = nodes_between(old_node, new_node) if new_node is not old_node else set()
    for output, replacement in zip(olds, news, strict=False):
        for user, position in list(output._uses):
            if user not in spared:
                user._link(position, replacement)
    if isinstance(old, Node) and new_node is not old_node:
        for user in list(old_node._control_users):
            if user not in spared:
                graph.remove_control_edge(old_node, user)
                graph.add_control_edge(new_node, user)


def remove(graph: "Graph", nodes: Sequence[Node]) -> None:
    removed = dict.fromkeys(nodes)
    for node in removed:
        for user in successors(node):
            if user not in removed:
                raise InvalidArgumentError(
                    f"cannot remove node {node._name!r}, which {user._name!r} needs"
                )
    for node in removed:
        node.drop()
        for before in list(node._control_inputs):
            graph.remove_control_edge(before, node)
    for node in removed:
        del graph._nodes[node], graph._by_name[node._name]
        graph._version += 1
