"""Turns variables into constants, and the ops that read them into plain ones.

Wherever a variable's handle went, into loops and functions too, its value now goes.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

import opwright_tf as ops
from opwright_runtime import Func, Graph, Node, Output
from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import InvalidArgumentError, ResourceExhaustedError
from opwright_runtime.graph import Function, OpaqueNode
from opwright_runtime.graph.builtin import Refusal
from opwright_runtime.graph.functions import funcs_of
from opwright_runtime.graph.loops import MAX_NESTING, without_back_edges
from opwright_runtime.graph.traversal import postorder

from ..function_library import add_function, copy_function
from ..passes.calls import CALLS, CHOICES, LOOPS
from ..passes.edits import (
    const,
    has_role,
    inherit_control_inputs,
    is_op,
    move_control_users,
    on_branches,
    redirect,
    replace_funcs,
    slots_of,
)
from ..stored import forget_hints, stored_attr
from .resources import declared_type, is_variable, is_writer

_Attrs = Callable[[str, str, Any], Any]
_Rewrite = Callable[[Graph, list[Output], _Attrs], Node]


def _constant(graph: Graph, value: Array, beside: Output) -> Node:
    """A constant in the same loop, and on the same branch, as another tensor."""
    constant = const(graph, value)
    if not has_role(beside.node, "constant", "placeholder"):
        graph.add_control_edge(ops.Identity(graph, beside), constant)
    return constant


def _gather(graph: Graph, inputs: list[Output], attr: _Attrs) -> Node:
    batch_dims = attr("batch_dims", "int", 0)
    axis = _constant(graph, np.array(batch_dims, np.int32), inputs[0])
    return ops.GatherV2(graph, inputs[0], inputs[1], axis, batch_dims=batch_dims)


def _is_initialized(graph: Graph, inputs: list[Output], attr: _Attrs) -> Node:
    return _constant(graph, np.array(True), inputs[0])


_READERS: dict[str, _Rewrite] = {
    "ReadVariableOp": lambda graph, x, attr: ops.Identity(graph, x[0]),
    "ResourceGather": _gather,
    "ResourceGatherNd": lambda graph, x, attr: ops.GatherNd(graph, x[0], x[1]),
    "VariableShape": lambda graph, x, attr: ops.Shape(
        graph, x[0], out_type=attr("out_type", "dtype", "int32")
    ),
    "VarIsInitializedOp": _is_initialized,
    "IsVariableInitialized": _is_initialized,
    "DisableCopyOnRead": lambda graph, x, attr: ops.Identity(graph, x[0]),
}
# TensorFlow 1 passes a reference to a variable through these.
CARRIERS: dict[str, _Rewrite] = {
    "RefIdentity": _READERS["ReadVariableOp"],
    "RefSwitch": lambda graph, x, attr: ops.Switch(graph, x[0], x[1]),
    "RefEnter": lambda graph, x, attr: ops.Enter(
        graph,
        x[0],
        frame_name=attr("frame_name", "string", ""),
        is_constant=attr("is_constant", "bool", False),
        parallel_iterations=attr("parallel_iterations", "int", 10),
    ),
}


def is_reader(node: Node) -> bool:
    return isinstance(node, OpaqueNode) and node.opcode in _READERS


def freeze(graph: Graph, values: Mapping[Node, Array]) -> None:
    """A variable without a value stays, and only its users are rewritten."""
    held: dict[Output, str] = {}
    for node in filter(is_variable, graph):
        dtype = declared_type(node).dtype
        if node in values:
            dtype = dtypes.name_of(values[node].dtype)
            node = replace(node, const(graph, values[node]))
        if dtype is not None:
            graph.declare_dtype(node, dtype)
            held[graph.output(node)] = dtype
    _Freezer(graph).follow(graph, held, 0)


def replace(old: Node, new: Node) -> Node:
    graph = old.graph
    inherit_control_inputs(new, [old])
    for output, other in zip(
        graph.outputs_of(old), graph.outputs_of(new), strict=False
    ):
        redirect(output, other)
    move_control_users(old, new)
    graph.remove(old)
    new.name = old.name
    return new


class _Freezer:
    def __init__(self, root: Graph) -> None:
        self._root = root
        self._made: dict[tuple[Any, ...], tuple[str, dict[int, str]]] = {}

    def follow(self, graph: Graph, held: dict[Output, str], depth: int) -> set[str]:
        """Rewrite the users of `held`, which grows by the dtype of each tensor that was
        a handle. Gives the names of the nodes that no longer have an effect."""
        branches, idle = on_branches(graph), set()
        for node in postorder(graph, without_back_edges()):
            slots = slots_of(node)
            given = {at: held[slot] for at, slot in enumerate(slots) if slot in held}
            if not given:
                continue
            forget_hints(node)
            passed: dict[int, str] = {}
            is_on_branch, only_reads = node in branches, False
            if is_op(node, *CALLS, *CHOICES, *LOOPS):
                passed = self._specialize(node, given, depth)
                only_reads = not any(map(self._has_effects, funcs_of(node)))
            elif not isinstance(node, OpaqueNode):
                passed = _passed_through(node, given)
            elif 0 not in given and not is_writer(node):
                continue
            elif node.opcode in CARRIERS:
                node = rewritten(node, CARRIERS)
                passed = dict.fromkeys(range(len(graph.outputs_of(node))), given[0])
            elif is_reader(node):
                node, only_reads = rewritten(node, _READERS), True
            elif is_writer(node) and 0 in given:
                node.annot(
                    Refusal(
                        "it changes a variable, as training does, "
                        "but a SavedModel's variables are loaded as constants"
                    )
                )
            if only_reads and not is_on_branch and not graph.control_inputs(node):
                idle.add(node.name)
                for user in graph.control_users(node):
                    graph.remove_control_edge(node, user)
            for port, dtype in passed.items():
                output = graph.outputs_of(node)[port]
                graph.declare_dtype(output, dtype)
                held[output] = dtype
        return idle

    def _has_effects(self, func: Func) -> bool:
        function = self._root.functions.get(func.name)
        return function is None or bool(function.effects)

    def _specialize(
        self, node: Node, given: dict[int, str], depth: int
    ) -> dict[int, str]:
        """Have a node call copies of its functions that take values for handles."""
        first = int(is_op(node, *CHOICES))
        inputs = {at - first: dtype for at, dtype in given.items() if at >= first}
        results: dict[int, str] = {}

        def frozen(func: Func) -> Func:
            if func.name not in self._root.functions:
                return func
            name, returned = self._frozen_function(func.name, inputs, depth)
            results.update(returned)
            return Func(name)

        replace_funcs(node, frozen)
        attrs, changes = node.graph.attrs_of(node), dict[str, Any]()
        if "output_shapes" in attrs:  # a handle was a scalar
            shapes = enumerate(attrs["output_shapes"])
            changes["output_shapes"] = [None if n in results else s for n, s in shapes]
        if "Tout" in attrs:
            changes["Tout"] = [results.get(n, t) for n, t in enumerate(attrs["Tout"])]
        for name, value in changes.items():
            setattr(node, name, value)
        count = len(node.graph.outputs_of(node))
        return {port: dtype for port, dtype in results.items() if port < count}

    def _frozen_function(
        self, name: str, inputs: dict[int, str], depth: int
    ) -> tuple[str, dict[int, str]]:
        """The copy's name, and the dtype of each of its results that was a handle."""
        key = (name, *inputs.items())
        if key in self._made:
            return self._made[key]
        if depth >= MAX_NESTING:
            raise ResourceExhaustedError(f"calls nest more than {MAX_NESTING} deep")
        function = copy_function(self._root.functions[name])
        graph, held, results = function.graph, {}, dict[int, str]()
        new_name = add_function(self._root, name, function)
        self._made[key] = new_name, results  # now, since a function may call itself
        for position, tensor in enumerate(function.inputs):
            parameter = graph.output(tensor)
            if position in inputs and isinstance(parameter.node, ops.Placeholder):
                held[parameter] = parameter.node.dtype = inputs[position]
                graph.declare_dtype(parameter, inputs[position])
        idle = self.follow(graph, held, depth + 1)
        outputs = [graph.output(tensor) for tensor in function.outputs]
        results.update((n, held[x]) for n, x in enumerate(outputs) if x in held)
        effects = [effect for effect in function.effects if effect not in idle]
        self._root.functions[new_name] = Function(
            graph, function.inputs, outputs, effects
        )
        return new_name, results


def _passed_through(node: Node, given: dict[int, str]) -> dict[int, str]:
    """The outputs that are one of the given inputs."""
    if is_op(node, "Identity", "IdentityN"):
        return given
    if has_role(node, "switch"):
        return {0: given[0], 1: given[0]} if 0 in given else {}
    if has_role(node, "enter", "next_iteration", "exit", "merge"):
        return {0: next(iter(given.values()))}
    return {}


def rewritten(node: Node, rewrites: Mapping[str, _Rewrite]) -> Node:
    """Replace an op on a variable with the plain op that does the same to its value."""
    graph, slots = node.graph, slots_of(node)
    try:
        # If an unknown op supplies the indices, only this node states their dtype.
        if dtype := stored_attr(node, "Tindices", "dtype"):
            graph.declare_dtype(slots[1], dtype)
        new = rewrites[node.opcode](graph, slots, partial(stored_attr, node))
    except IndexError:
        message = "it has too few inputs"
        raise InvalidArgumentError(message, op=node.opcode, node=node.name) from None
    return replace(node, new)
