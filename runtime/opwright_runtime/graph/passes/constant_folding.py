"""Replaces each node whose inputs are all constant with what its kernel gives."""

from collections.abc import Collection, Sequence

from ...arrays import dtypes
from ...arrays.dtypes import Array
from ...errors import OpError
from ..builtin import Constant
from ..graph import Graph
from ..mutation import around_changes
from ..node import Node
from ..static_types import (
    constant_value,
    element_count,
    empty_slots,
    evaluate,
    types_of,
)
from ..traversal import producers
from .manager import Keep, kept_nodes


def fold_constants(graph: Graph, keep: Keep = (), *, max_bytes: int = 1 << 20) -> bool:
    """Fold stateless nodes, unless the results exceed both `max_bytes` and the inputs.

    A node whose kernel is missing or fails stays, for a run to report.
    """
    kept = {*kept_nodes(graph, keep), *around_changes(graph)}
    made: set[Node] = set()
    changed = False
    for node in graph.postorder():
        arrays = _results(node, max_bytes) if _is_foldable(node, kept) else None
        if arrays is None:
            continue
        sources = dict.fromkeys(producers(node))
        made.update(_replace(graph, node, arrays))
        # Intermediate results go at once, or a long chain would hold them all.
        graph.remove(*(n for n in sources if n in made and _is_unused(n)))
        changed = True
    return changed


def _is_unused(node: Node) -> bool:
    return not node._control_users and not any(out._uses for out in node._outputs)


def _is_foldable(node: Node, kept: Collection[Node]) -> bool:
    if node._op.takes_context or node._op.role or node in kept or empty_slots(node):
        return False
    if node in node._control_inputs:
        return False
    return any(output._uses for output in node._outputs) and all(
        source._op.role == "constant"
        and source not in kept
        and node not in source._control_inputs
        and types_of(source).error is None
        for source in producers(node)
    )


def _results(node: Node, max_bytes: int) -> list[Array] | None:
    inputs = [constant_value(arg.node) if arg else None for arg in node._args]
    distinct = {id(array): array for array in inputs if array is not None}
    limit = max(max_bytes, sum(array.nbytes for array in distinct.values()))
    known_bytes = sum(
        element_count(info) * dtypes.to_numpy(info.dtype).itemsize
        for info in types_of(node).outputs
        if info.dtype and info.shape is not None and None not in info.shape
    )
    if known_bytes > limit:
        return None
    try:
        arrays = evaluate(node, inputs)
    except (OpError, MemoryError):
        return None
    if not all(map(_is_plain, arrays)) or sum(a.nbytes for a in arrays) > limit:
        return None
    return arrays


def _is_plain(array: Array | None) -> bool:
    """Whether a result is present, and is data rather than a handle."""
    return array is not None and not (array.dtype.names and array.dtype.hasobject)


def _replace(graph: Graph, node: Node, arrays: Sequence[Array]) -> list[Constant]:
    # Control inputs order effects and tie a constant to a branch, so they carry over.
    waits_for = [n for s in (node, *producers(node)) for n in s._control_inputs]
    constants = []
    for output, array in zip(node._outputs, arrays, strict=True):
        if output._uses:
            constant = Constant(graph, array)
            graph.replace_uses(output, constant)
            constants.append(constant)
    graph.replace_uses(node, constants[0])  # only its control users are left
    name, is_single = node.name, len(node._outputs) == 1
    graph.remove(node)
    for constant in constants:
        constant.name = name if is_single else graph.unique_name(f"{name}/folded")
        for before in waits_for:
            graph.add_control_edge(before, constant)
    return constants
