"""Reads a node as `x * scale + shift`, with one scale and shift for each channel."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import opwright_tf as ops
from opwright_runtime import Node
from opwright_runtime.arrays.dtypes import Array

from .edits import constant_of


class Channels(NamedTuple):
    """Where a tensor's channels lie."""

    rank: int
    axis: int
    size: int


class Affine(NamedTuple):
    """In float64. Each is a scalar, or has a value for each channel."""

    scale: Array | float = 1.0
    shift: Array | float = 0.0

    def then(self, other: "Affine") -> "Affine":
        return Affine(self.scale * other.scale, self.shift * other.scale + other.shift)


def read_step(node: Node, position: int, channels: Channels) -> Affine | None:
    """What a node does to the tensor in its slot `position`, if that is affine."""
    if node.dialect is not ops.dialect or node.opcode not in _READERS:
        return None
    others = [constant_of(node.arg(n)) for n in range(node.arity) if n != position]
    constants = [array for array in others if array is not None]
    if len(constants) < len(others) or any(a.size > channels.size for a in constants):
        return None
    wide = [array.astype(np.float64) for array in constants]
    return _READERS[node.opcode](node, position, wide, channels)


def channel_axis(node: Node, rank: int) -> int:
    data_format = node.graph.attrs_of(node).get("data_format", "NHWC")
    return 1 if data_format.startswith("NC") else rank - 1


def _arithmetic(
    node: Node, position: int, constants: list[Array], channels: Channels
) -> Affine | None:
    (operand,) = constants
    shape = (1,) * (channels.rank - operand.ndim) + operand.shape
    if len(shape) > channels.rank or operand.size not in (1, channels.size):
        return None
    if shape[channels.axis] != operand.size:
        return None
    values = operand.reshape(-1)
    if node.opcode == "Mul":
        return Affine(scale=values)
    if node.opcode == "RealDiv":
        return None if position else Affine(scale=1 / values)
    if node.opcode == "Sub":
        return Affine(-1.0, values) if position else Affine(shift=-values)
    return Affine(shift=values)


def _takes_vectors(
    node: Node, position: int, constants: list[Array], channels: Channels
) -> bool:
    return (
        position == 0
        and channel_axis(node, channels.rank) == channels.axis
        and all(array.shape == (channels.size,) for array in constants)
    )


def _bias(
    node: Node, position: int, constants: list[Array], channels: Channels
) -> Affine | None:
    fits = _takes_vectors(node, position, constants, channels)
    return Affine(shift=constants[0]) if fits else None


def _fused_batch_norm(
    node: Node, position: int, constants: list[Array], channels: Channels
) -> Affine | None:
    attrs = node.graph.attrs_of(node)
    if attrs["is_training"] or not _takes_vectors(node, position, constants, channels):
        return None
    scale, offset, mean, variance = constants
    factor = scale / np.sqrt(variance + attrs["epsilon"])
    return Affine(factor, offset - mean * factor)


_READERS: dict[str, Callable[[Node, int, list[Array], Channels], Affine | None]] = {
    **dict.fromkeys(("Add", "AddV2", "Sub", "Mul", "RealDiv"), _arithmetic),
    **dict.fromkeys(("BiasAdd", "BiasAddV1"), _bias),
    **dict.fromkeys(
        ("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"), _fused_batch_norm
    ),
}
