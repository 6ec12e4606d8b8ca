"""Simplifies the functions that stay: the bodies of loops, and branches."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import opwright_tf as ops
from opwright_runtime import Func, Graph, Node, Output
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.graph import Constant, Function, OpaqueNode
from opwright_runtime.graph.functions import Library, funcs_of

from .function_library import add_function, copy_function
from .passes.calls import CHOICES, LOOPS, MAX_NODES, Sizes
from .passes.edits import (
    constant_of,
    inherit_control_inputs,
    is_op,
    move_control_users,
    redirect,
    replace_funcs,
    slots_of,
    source_of,
    substitute,
)
from .stored import copy_device

Simplify = Callable[[Graph, Sequence[str]], object]
"""Optimises a graph in place, and keeps the named nodes."""


def simplify_bodies(graph: Graph, keep: Collection[Node], simplify: Simplify) -> bool:
    """Constant inputs move into the functions first, where passes can see them."""
    sizes, room, changed = Sizes(graph), float(MAX_NODES), False
    for node in graph:
        if not is_op(node, *LOOPS, *CHOICES):
            continue
        names = [func.name for func in funcs_of(node)]
        size = sum(map(sizes.of, names))
        if size > room or not _is_well_formed(node, names):
            continue
        room -= size
        constants = _constant_arguments(node, keep)
        renamed = {}
        for name in dict.fromkeys(names):
            is_body = isinstance(node, ops.While | ops.StatelessWhile) and (
                name == node.body.name
            )
            function = _bind(copy_function(graph.functions[name]), constants, is_body)
            function = _simplified(graph, function, simplify)
            if constants:
                renamed[name] = add_function(graph, name, function)
            else:
                graph.functions[name] = function
        if constants:
            _drop_arguments(node, constants, renamed)
            changed = True
    return changed


def _arguments(node: Node) -> list[Output]:
    return slots_of(node)[is_op(node, *CHOICES) :]


def _is_well_formed(node: Node, names: Sequence[str]) -> bool:
    functions = [node.graph.functions[name] for name in names]
    count = len(_arguments(node))
    if is_op(node, *LOOPS) and (
        names[0] == names[1] or len(functions[1].outputs) != count
    ):
        return False
    return len(slots_of(node)) == node.arity and all(
        len(function.inputs) == count
        and all(
            is_op(function.graph.output(x).node, "Placeholder") for x in function.inputs
        )
        for function in functions
    )


def _constant_arguments(node: Node, keep: Collection[Node]) -> dict[int, Array]:
    """By position. A loop's variable counts if the body hands it on unchanged."""
    graph, found = node.graph, {}
    for position, argument in enumerate(_arguments(node)):
        value = constant_of(argument)
        if value is not None and not graph.control_inputs(argument.node):
            found[position] = value
    if not is_op(node, *LOOPS):
        return found
    if node in keep:  # its outputs must keep their numbers
        return {}
    body = graph.functions[funcs_of(node)[1].name]
    return {
        at: value
        for at, value in found.items()
        if source_of(body.graph.output(body.outputs[at])).name == body.inputs[at]
    }


def _bind(
    function: Function, constants: Mapping[int, Array], is_body: bool
) -> Function:
    graph, effects = function.graph, [*function.effects]
    for position, value in constants.items():
        substitute(graph.output(function.inputs[position]).node, Constant(graph, value))
    outputs = function.outputs
    if is_body:  # a dropped result may wait for an effect
        effects += [graph.output(outputs[at]).node.name for at in constants]
        outputs = _without(outputs, constants)
    return Function(graph, _without(function.inputs, constants), outputs, effects)


def _without(items: Sequence[Any], positions: Collection[int]) -> tuple[Any, ...]:
    return tuple(item for at, item in enumerate(items) if at not in positions)


def _simplified(root: Graph, function: Function, simplify: Simplify) -> Function:
    graph = function.graph
    results = [graph.output(name) for name in function.outputs]
    sink = OpaqueNode(graph, "Outputs", results, output_count=0)
    for effect in function.effects:
        graph.add_control_edge(graph.node(effect), sink)
    graph.annot(Library(root.functions))
    simplify(graph, [sink.name, *function.inputs])
    graph.annot(Library, None)
    outputs, effects = slots_of(sink), graph.control_inputs(sink)
    graph.remove(sink)
    return Function(graph, function.inputs, outputs, effects)


def _drop_arguments(
    node: Node, positions: Collection[int], renamed: Mapping[str, str]
) -> None:
    graph, arguments = node.graph, _arguments(node)
    replace_funcs(node, lambda func: Func(renamed[func.name]))
    if is_op(node, *CHOICES):
        graph.set_inputs(node, {"input": _without(arguments, positions)})
        return
    attrs = graph.attrs_of(node)
    attrs["output_shapes"] = _without(attrs["output_shapes"], positions)
    loop = graph.add(type(node), {"input": _without(arguments, positions)}, attrs)
    results = iter(graph.outputs_of(loop))
    for at, output in enumerate(graph.outputs_of(node)):
        new = arguments[at] if at in positions else next(results)
        if at in positions and graph.uses(output):  # it still comes after the loop
            new = graph.output(ops.Identity(graph, new))
            graph.add_control_edge(loop, new.node)
        redirect(output, new)
    inherit_control_inputs(loop, [node])
    move_control_users(node, loop)
    copy_device(node, loop)
    graph.remove(node)
    loop.name = graph.unique_name(f"{node.name}/bound")
