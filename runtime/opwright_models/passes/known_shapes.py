"""Replaces shapes, and the parts of shapes, that are known before a run."""

import math
from collections.abc import Collection

import numpy as np

from opwright_runtime import Graph, Node
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import OpError
from opwright_runtime.graph import Constant
from opwright_runtime.graph.static_types import empty_slots, evaluate

from .edits import (
    constant_of,
    guarded_nodes,
    inherit_control_inputs,
    is_op,
    is_valid,
    substitute,
)

_UNKNOWN = -1


def fold_known_shapes(graph: Graph, keep: Collection[Node]) -> bool:
    # A constant would outlive a branch that isn't taken, and would skip effects.
    order = graph.postorder()
    guarded = guarded_nodes(graph)
    changed = False
    for node in order:
        if node not in guarded and node not in keep and not empty_slots(node):
            value = _value_of(node)
            if value is not None and not (value == _UNKNOWN).any():
                constant = Constant(graph, value)
                inherit_control_inputs(constant, [node])
                substitute(node, constant)
                changed = True
    return changed


def _value_of(node: Node) -> Array | None:
    """A node's result if it describes a shape, with -1 for each unknown size."""
    if is_op(node, "Shape", "Size", "Rank"):
        return _description(node)
    if not is_op(node, "StridedSlice", "Slice", "Gather", "GatherV2"):
        return None
    sizes, *indices = (node.arg(position) for position in range(node.arity))
    if sizes is None or not is_op(sizes.node, "Shape"):
        return None
    arrays = [_description(sizes.node), *map(constant_of, indices)]
    if any(array is None for array in arrays):
        return None
    try:
        return np.asarray(evaluate(node, arrays)[0])
    except OpError:
        return None


def _description(node: Node) -> Array | None:
    tensor, dtype = node.arg(0), node.graph.output(node).dtype
    if tensor is None or tensor.shape is None or not is_valid(node):
        return None
    sizes = [_UNKNOWN if size is None else size for size in tensor.shape]
    count = _UNKNOWN if _UNKNOWN in sizes else math.prod(sizes)
    value = {"Shape": sizes, "Size": count, "Rank": len(sizes)}[node.opcode]
    try:
        return np.array(value, dtype)
    except OverflowError:
        return None
