"""Writes a graph's functions as a file's library."""

from collections.abc import Sequence

from opwright_graphdef import Message, dtype_number
from opwright_runtime import Graph, Node, Output
from opwright_runtime.errors import InvalidArgumentError, OpError
from opwright_runtime.graph import Function, OpaqueNode

from .function_library import StoredFunctions
from .node_writing import write_node
from .stored import StoredPorts


def write_functions(graph: Graph, message: Message) -> None:
    """Add them to a GraphDef. One that is as its file had it keeps its bytes."""
    functions, library = graph.functions, message.library
    is_stored = isinstance(functions, StoredFunctions)
    for name in functions:
        if isinstance(functions, StoredFunctions) and (
            data := functions.as_stored(name)
        ):
            library.function.add().MergeFromString(data)
            continue
        try:
            _write_function(name, functions[name], library.function.add())
        except OpError as error:
            raise type(error)(f"in the function {name!r}: {error}") from None
    for entry in list(library.gradient) if is_stored else ():
        if entry.function_name not in functions or entry.gradient_func not in functions:
            library.gradient.remove(entry)


def _write_function(name: str, function: Function, message: Message) -> None:
    graph, signature = function.graph, message.signature
    signature.name = name
    parameters = {graph.output(tensor).node: None for tensor in function.inputs}
    for node in parameters:
        if graph.role_of(node) != "placeholder" or graph.predecessors(node):
            raise InvalidArgumentError(f"its input {node.name!r} must be a Placeholder")
        signature.input_arg.add(name=node.name, type=_dtype(graph.output(node)))

    def reference(output: Output) -> str:
        return output.node.name if output.node in parameters else _reference(output)

    for node in graph:
        if node not in parameters:
            write_node(node, message.node_def.add(), (), reference)
    signature.is_stateful = any(map(graph.is_stateful, graph))
    for number, output in enumerate(map(graph.output, function.outputs)):
        result = _free_name(graph, f"output_{number}")
        signature.output_arg.add(name=result, type=_dtype(output))
        message.ret[result] = reference(output)
    for effect in function.effects:
        if graph.node(effect) not in parameters:
            signature.control_output.append(effect)
            message.control_ret[effect] = effect


def _free_name(graph: Graph, name: str) -> str:
    while name in graph:
        name += "_"
    return name


def _dtype(output: Output) -> int:
    if output.dtype is None:
        raise InvalidArgumentError(
            f"the dtype of {output.name!r} is unknown; state it with Graph.declare_dtype"
        )
    return dtype_number(output.dtype)


def _reference(output: Output) -> str:
    index = output.index
    for name, count in _layout(output.node):
        if index < count:
            return f"{output.node.name}:{name}:{index}"
        index -= count
    raise InvalidArgumentError(
        f"a function names the outputs of ops, and that of {output.name!r} is unknown"
    )


def _layout(node: Node) -> Sequence[tuple[str, int]]:
    if isinstance(node, OpaqueNode):
        ports = node.annot(StoredPorts)
        return ports.outputs if ports else ()
    pairs = zip(Graph.signature_of(node).outputs, node.outputs, strict=True)
    return [(arg.name, len(e) if isinstance(e, Sequence) else 1) for arg, e in pairs]
