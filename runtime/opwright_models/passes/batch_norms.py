"""Folds batch norm, fused or spelt out, into the weights of the layer before it.

A bias, a fused batch norm and each step of a spelt-out one all scale and shift every
channel. A chain of them becomes new weights and one BiasAdd.
"""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

import opwright_tf as ops
from opwright_runtime import Graph, Node
from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.graph import Constant, Use

from ..stored import copy_device
from .affine_steps import Affine, Channels, channel_axis, read_step
from .edits import (
    constant_of,
    has_role,
    inherit_control_inputs,
    is_op,
    is_valid,
    slots_of,
    substitute,
)

_WEIGHTS_SLOT = 1
# The axes of the weights that, taken together, run over the output's channels.
_OUTPUT_AXES = {
    "Conv2D": (3,),
    "DepthwiseConv2dNative": (2, 3),
    "Conv2DBackpropInput": (2,),
    "MatMul": (1,),
}


class _Layer(NamedTuple):
    node: Node
    weights: Array
    scale_shape: tuple[int, ...]
    """The shape in which a value for each channel broadcasts over the weights."""
    channels: Channels


class _Link(NamedTuple):
    node: Node
    step: Affine | None
    """None for a reshape that leaves the channels last."""


@np.errstate(all="ignore")
def fold_batch_norms(graph: Graph, keep: Collection[Node]) -> bool:
    changed = False
    for node in graph.postorder():
        layer = _read_layer(node) if node in graph and node not in keep else None
        if layer is not None:
            changed |= _fold(graph, layer, _follow(graph, layer, keep))
    return changed


def _read_layer(node: Node) -> _Layer | None:
    if not is_op(node, *_OUTPUT_AXES):
        return None
    weights = constant_of(node.arg(_WEIGHTS_SLOT))
    if weights is None or not weights.size or not is_valid(node):
        return None
    if dtypes.name_of(weights.dtype) not in dtypes.GROUPS["floats"]:
        return None
    is_transposed = node.graph.attrs_of(node).get("transpose_b")
    axes = (0,) if is_transposed else _OUTPUT_AXES[node.opcode]
    shape = tuple(size if n in axes else 1 for n, size in enumerate(weights.shape))
    rank = weights.ndim
    channels = Channels(rank, channel_axis(node, rank), math.prod(shape))
    output_shape = node.graph.output(node).shape
    if output_shape and output_shape[channels.axis] not in (None, channels.size):
        return None
    return _Layer(node, weights, shape, channels)


def _follow(graph: Graph, layer: _Layer, keep: Collection[Node]) -> list[_Link]:
    """The nodes after the layer, for as long as no one else sees what they read."""
    chain: list[_Link] = []
    node, channels = layer.node, layer.channels
    while (use := _only_use(graph, node)) is not None:
        node = use.node
        if node in keep or node is layer.node or not is_valid(node):
            break
        if any(graph.uses(statistic) for statistic in graph.outputs_of(node)[1:]):
            break
        if (step := read_step(node, use.position, channels)) is not None:
            chain.append(_Link(node, step))
        elif (reshaped := _after_reshape(use, channels)) is not None:
            chain.append(_Link(node, None))
            channels = reshaped
        else:
            break
    while chain and chain[-1].step is None:
        chain.pop()
    return chain


def _only_use(graph: Graph, node: Node) -> Use | None:
    uses = graph.uses(node)
    return uses[0] if len(uses) == 1 and not graph.control_users(node) else None


def _after_reshape(use: Use, channels: Channels) -> Channels | None:
    if use.position or not is_op(use.node, "Reshape", "Squeeze", "ExpandDims"):
        return None
    shape = use.node.graph.output(use.node).shape
    if channels.axis != channels.rank - 1 or not shape or shape[-1] != channels.size:
        return None
    return Channels(len(shape), len(shape) - 1, channels.size)


def _fold(graph: Graph, layer: _Layer, chain: list[_Link]) -> bool:
    steps = [link.step for link in chain if link.step is not None]
    total = Affine(np.ones(layer.channels.size), np.zeros(layer.channels.size))
    for step in steps:
        total = total.then(step)
    if len(steps) < 2 and np.all(total.scale == 1):
        return False  # no more than a bias
    dtype = layer.weights.dtype
    scale = np.reshape(total.scale, layer.scale_shape)
    weights = (layer.weights.astype(np.float64) * scale).astype(dtype)
    bias = np.asarray(total.shift).astype(dtype)
    if not (np.isfinite(weights).all() and np.isfinite(bias).all()):
        return False
    _rewrite(graph, layer, chain, weights, bias)
    return True


def _rewrite(
    graph: Graph, layer: _Layer, chain: list[_Link], weights: Array, bias: Array
) -> None:
    head, last = layer.node, chain[-1].node
    folded = [link.node for link in chain if link.step is not None]
    constants = [
        source
        for node in (head, *folded)
        for source in graph.predecessors(node)
        if has_role(source, "constant")
    ]
    inherit_control_inputs(head, [*folded, *constants])
    # In a loop, a constant has a control input that places it there.
    old_weights = slots_of(head)[_WEIGHTS_SLOT].node
    anchor = next(iter(graph.control_inputs(old_weights)), None)

    def constant(value: Array, kind: str) -> Node:
        node = Constant(graph, value, name=graph.unique_name(f"{head.name}/{kind}"))
        if anchor is not None:
            graph.add_control_edge(anchor, node)
        return node

    graph.set_arg(head, _WEIGHTS_SLOT, constant(weights, "folded_weights"))
    tail = head
    if bias.any():
        is_last = layer.channels.axis == layer.channels.rank - 1
        tail = ops.BiasAdd(
            graph,
            head,
            constant(bias, "folded_bias"),
            data_format="NHWC" if is_last else "NCHW",
        )
        copy_device(head, tail)
    # What now holds other values must not answer to its old name.
    head.name = graph.unique_name(f"{head.name}/folded")
    for node, step in chain:
        if step is None:
            graph.set_arg(node, 0, tail)
            node.name = graph.unique_name(f"{node.name}/folded")
            tail = node
    substitute(last, tail)
    graph.remove(*folded[:-1])
