"""Puts a function's nodes in the place of each call, and of each decided condition."""

from collections.abc import Collection, Sequence

import numpy as np

import opwright_tf as ops
from opwright_kernels.control_flow.functions import is_true
from opwright_runtime import Graph, Node, Output
from opwright_runtime.errors import OpError
from opwright_runtime.graph import Function, OpaqueNode
from opwright_runtime.graph.copying import graft
from opwright_runtime.graph.functions import funcs_of
from opwright_runtime.graph.loops import MAX_NESTING
from opwright_runtime.graph.traversal import postorder

from ..function_library import names_used_by
from ..stored import StoredPorts
from .edits import (
    const,
    constant_of,
    inherit_control_inputs,
    is_op,
    move_control_users,
    on_branches,
    redirect,
    slots_of,
    stated_dtype,
    to_identity,
)

CALLS = ("PartitionedCall", "StatefulPartitionedCall")
CHOICES = ("If", "StatelessIf", "Case", "StatelessCase")
LOOPS = ("While", "StatelessWhile")
MAX_NODES = 250_000
"""A call stays if inlining would take the graph past this."""


class Sizes:
    """How many nodes each function has, with all that it calls spelt out."""

    def __init__(self, graph: Graph) -> None:
        self._functions = graph.functions
        self._sizes: dict[str, float] = {}

    def of(self, name: str, depth: int = 0) -> float:
        """Infinite for a function that is missing, unreadable or recursive."""
        if name not in self._sizes:
            self._sizes[name] = float("inf")
            try:
                body = self._functions[name].graph
            except (KeyError, OpError):
                return self._sizes[name]
            if depth < MAX_NESTING:
                used = (n for node in body for n in names_used_by(node))
                inner = (self.of(n, depth + 1) for n in used if n in self._functions)
                self._sizes[name] = len(body) + sum(inner)
        return self._sizes[name]


def inline_calls(graph: Graph, keep: Collection[Node] = ()) -> bool:
    """A node of the call's name gives its results, so kept calls are inlined too."""
    changed, sizes = False, Sizes(graph)
    while graph.functions:
        branches, count, room = on_branches(graph), 0, float(MAX_NODES - len(graph))
        for node in graph:
            name, arguments = _call_made_by(node, keep)
            if name is None or sizes.of(name) > room:
                continue
            if _fits(graph.functions[name], node, arguments):
                room -= sizes.of(name)
                _inline(node, graph.functions[name], arguments, node in branches)
                count += 1
        if not count:
            break
        changed = True
    return changed


def _call_made_by(
    node: Node, keep: Collection[Node]
) -> tuple[str | None, list[Output]]:
    """The one function that a node is sure to call, and on what."""
    slots = slots_of(node)
    if len(slots) < node.arity:
        return None, []
    if isinstance(node, OpaqueNode) and node.opcode in node.graph.functions:
        return node.opcode, slots
    if is_op(node, *CALLS):
        return funcs_of(node)[0].name, slots
    if not is_op(node, *CHOICES) or slots[0].node in keep:
        return None, []
    choice, funcs = constant_of(slots[0]), funcs_of(node)
    if choice is None or node.graph.control_inputs(slots[0].node):
        return None, []
    if node.opcode.endswith("If"):
        return funcs[0 if is_true(choice) else 1].name, slots[1:]
    if choice.ndim or choice.dtype != "int32":
        return None, []
    return funcs[int(choice) if 0 <= choice < len(funcs) else -1].name, slots[1:]


def _fits(function: Function, call: Node, arguments: Sequence[Output]) -> bool:
    """A call that doesn't fit must stay, for a run to report."""
    body, results = function.graph, call.graph.outputs_of(call)
    spare = len(function.outputs) - len(results)
    if len(function.inputs) != len(arguments) or spare < 0:
        return False
    if spare and not isinstance(call, OpaqueNode):
        return False
    parameters = [body.output(name) for name in function.inputs]
    if not all(is_op(each.node, "Placeholder") for each in parameters):
        return False
    # Outside a function, a file needs the true port of each tensor.
    if any((ports := n.annot(StoredPorts)) and not ports.is_exact for n in body):
        return False
    inner = [*parameters, *map(body.output, function.outputs)]
    pairs = zip([*arguments, *results], inner, strict=False)
    return all(len({*map(stated_dtype, pair)} - {None}) < 2 for pair in pairs)


def _inline(
    call: Node, function: Function, arguments: Sequence[Output], is_on_branch: bool
) -> None:
    graph, body, name = call.graph, function.graph, call.name
    twins = graft(graph, body, f"{name}/")

    def twin_of(tensor: str) -> Output:
        output = body.output(tensor)
        return graph.outputs_of(twins[output.node])[output.index]

    # What waited for the call waits for its effects, and not for its results.
    done = ops.NoOp(graph, name=graph.unique_name(f"{name}/done"))
    branches, added = on_branches(body), [*twins.values()]
    for effect in map(body.node, function.effects):
        awaited = twins[effect]
        if effect in branches:  # it may be dead, and only a Merge then runs on
            added.append(const(graph, np.array(True)))
            awaited = ops.Merge(graph, added[-1:])
            graph.add_control_edge(twins[effect], awaited)
        graph.add_control_edge(awaited, done)
    results = [twin_of(tensor) for tensor in function.outputs]
    end = _gather(graph, results[: len(graph.outputs_of(call))])
    graph.add_control_edge(done, end)

    parameters = [twin_of(tensor) for tensor in function.inputs]
    if is_on_branch or graph.control_inputs(call):
        gate = _gate(call, slots_of(call) if is_on_branch else [])
        for node in (*added, done):
            if node is done or not graph.predecessors(node):
                graph.add_control_edge(gate, node)
    for parameter, argument in zip(parameters, arguments, strict=True):
        node = parameter.node
        if isinstance(argument.node, OpaqueNode):
            graph.declare_dtype(argument, stated_dtype(argument) or parameter.dtype)
        if graph.control_inputs(node) or graph.control_users(node):
            to_identity(node, argument)
        else:
            redirect(parameter, argument)
            graph.remove(node)

    for old, new in zip(graph.outputs_of(call), graph.outputs_of(end), strict=True):
        graph.declare_dtype(new, stated_dtype(old))
        redirect(old, new)
    move_control_users(call, done)
    graph.remove(call)
    end.name = name
    _remove_unused(graph, [node for node in twins.values() if node in graph])


def _gather(graph: Graph, results: Sequence[Output]) -> Node:
    if len(results) > 1:
        return ops.IdentityN(graph, results)
    return ops.Identity(graph, results[0]) if results else ops.NoOp(graph)


def _gate(call: Node, inputs: Sequence[Output]) -> Node:
    """A node that waits as the call did, and is in its loop and on its branch."""
    graph = call.graph
    gate = ops.NoOp(graph, name=graph.unique_name(f"{call.name}/start"))
    inherit_control_inputs(gate, [call])
    for tensor in inputs:
        name = graph.unique_name(f"{call.name}/input")
        graph.add_control_edge(ops.Identity(graph, tensor, name=name), gate)
    return gate


def _remove_unused(graph: Graph, nodes: Sequence[Node]) -> None:
    inside = set(nodes)
    ends = [node for node in nodes if not inside.issuperset(graph.successors(node))]
    used = postorder(ends, lambda n: filter(inside.__contains__, graph.predecessors(n)))
    graph.remove(*inside.difference(used))
