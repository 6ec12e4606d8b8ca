"""Infers dtypes, shapes and small constant values along a graph's edges.

Each node keeps its result until an edit upstream clears it (see `Node._changed`).
"""

import math
from collections.abc import Sequence
from contextvars import Context
from typing import Any, NamedTuple

from ..arrays.dtypes import Array
from ..arrays.immutable import frozen
from ..calls.overrides import current_overrides
from ..errors import OpError
from ..model import inference
from ..model.signature import group
from ..shapes import TensorInfo
from .builtin import Constant, OpaqueNode
from .mutation import is_changed
from .node import Node, Output
from .traversal import postorder, producers

# Enough for the shapes, axes and paddings that shape functions read.
_MAX_COMPUTED_ELEMENTS = 64


class NodeTypes(NamedTuple):
    attrs: dict[str, Any]
    """All attrs by spec name, the inferred ones too."""
    outputs: list[TensorInfo]
    error: OpError | None = None
    """The conflict that the op's rules found, if any."""


class _ComputableInfo(TensorInfo):
    """A small tensor that constants determine. Its kernel runs only if it is read."""

    __slots__ = ("node",)

    node: Node | None

    @property
    def value(self) -> Array | None:
        if self.node is not None:
            # An empty context has no kernel overrides, whose results must not be kept.
            Context().run(_compute_values, self.node)
        return self._value


def types_of(node: Node) -> NodeTypes:
    if node._types is None:
        for pending in postorder([node], _untyped_producers):
            pending._types = _without_changed_values(pending, _infer(pending))
    assert node._types is not None
    return node._types


def constant_value(node: Node) -> Array:
    """The tensor of a node whose role is `constant`."""
    attrs = node._op.signature.passed
    value: Array = next(node._attrs[a.name] for a in attrs if a.type == "tensor")
    return value


def input_entries(node: Node, tensors: Sequence[Any]) -> list[Any]:
    """One tensor per slot, arranged as ops take them: None for an absent input."""
    entries = group(node._arg_counts, tensors)
    slots = group(node._arg_counts, node._args)
    return [
        None if arg.optional and not slot else entry
        for arg, entry, slot in zip(
            node._op.signature.inputs, entries, slots, strict=True
        )
    ]


def empty_slots(node: Node) -> list[str]:
    """The labels of the slots that must be filled before the node can run."""
    if all(node._args):
        return []
    entries = input_entries(node, [arg or False for arg in node._args])
    return [i.label for i in node._op.signature.items(entries) if i.tensor is False]


def evaluate(node: Node, arrays: Sequence[Array | None]) -> list[Any]:
    """The outputs of a stateless node, for one array per slot."""
    op = node._op
    node._require_output_counts()
    inputs = input_entries(node, arrays)
    call = op.check(inputs, node._attrs)
    return call.run(inputs, override=current_overrides().get(op))


def element_count(info: TensorInfo) -> float:
    """The number of elements; infinity where it is unknown."""
    if info.shape is None or None in info.shape:
        return math.inf
    return math.prod(size or 0 for size in info.shape)


def _untyped_producers(node: Node) -> list[Node]:
    return [producer for producer in producers(node) if producer._types is None]


def _known(output: Output | None) -> TensorInfo:
    if output is None:
        return TensorInfo()
    types = output._node._types
    if types is None:  # the edge that closes a cycle
        return TensorInfo(output._declared_dtype)
    return types.outputs[output._index]


def _infer(node: Node) -> NodeTypes:
    if isinstance(node, Constant):
        return NodeTypes(node._attrs, [TensorInfo.of(node.value)])
    if isinstance(node, OpaqueNode):
        declared = [TensorInfo(output._declared_dtype) for output in node._outputs]
        return NodeTypes(node._attrs, declared)
    inputs = [_known(arg) for arg in node._args]
    try:
        node._op.signature.require_output_counts(node._attrs)
        attrs, outputs, *_ = node._op.infer(input_entries(node, inputs), node._attrs)
    except OpError as error:
        types = _dtypes_alone(node, inputs)._replace(error=error.with_traceback(None))
    else:
        types = NodeTypes(attrs, _with_values(node, inputs, outputs))
    for output, info in zip(node._outputs, types.outputs, strict=True):
        info.dtype = info.dtype or output._declared_dtype
    return types


def _without_changed_values(node: Node, types: NodeTypes) -> NodeTypes:
    for output, info in zip(node._outputs, types.outputs, strict=True):
        if output._uses and is_changed(output):
            types.outputs[output._index] = TensorInfo(info.dtype, info.shape)
    return types


def _dtypes_alone(node: Node, inputs: Sequence[TensorInfo]) -> NodeTypes:
    """What can still be said of a node whose inputs conflict."""
    signature = node._op.signature
    for dtypes in ([info.dtype for info in inputs], [None] * len(inputs)):
        entries = input_entries(node, [TensorInfo(dtype) for dtype in dtypes])
        try:
            attrs, outputs, *_ = inference.infer(signature, entries, node._attrs)
        except OpError:
            continue
        return NodeTypes(attrs, [TensorInfo(info.dtype) for info in outputs])
    attrs = {**dict.fromkeys(signature.attrs), **node._attrs}
    return NodeTypes(attrs, [TensorInfo() for _ in node._outputs])


def _with_values(
    node: Node, inputs: Sequence[TensorInfo], outputs: list[TensorInfo]
) -> list[TensorInfo]:
    op = node._op
    if op.role == "constant":
        return [TensorInfo.of(constant_value(node))]
    if op.has_effects or op.role or empty_slots(node):
        return outputs
    given = [info for info, arg in zip(inputs, node._args, strict=True) if arg]
    if not all(
        isinstance(info, _ComputableInfo) or info._value is not None for info in given
    ) or any(element_count(i) > _MAX_COMPUTED_ELEMENTS for i in (*given, *outputs)):
        return outputs
    computable = [_ComputableInfo(info.dtype, info.shape) for info in outputs]
    for info in computable:
        info.node = node
    return [*computable]


def _compute_values(root: Node) -> None:
    for node in postorder([root], _uncomputed_producers):
        arrays = [_known(arg)._value for arg in node._args]
        values: list[Any] = [None] * len(node._outputs)
        if all(
            array is not None or not arg
            for array, arg in zip(arrays, node._args, strict=True)
        ):
            try:
                values = evaluate(node, arrays)
            except OpError:
                values = [None] * len(values)  # a run will report it
        for info, value in zip(types_of(node).outputs, values, strict=True):
            if isinstance(info, _ComputableInfo):
                info._value = None if value is None else frozen(value)
                info.node = None


def _uncomputed_producers(node: Node) -> list[Node]:
    infos = map(_known, node._args)
    return [i.node for i in infos if isinstance(i, _ComputableInfo) and i.node]
