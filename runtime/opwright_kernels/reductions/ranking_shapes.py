"""Shapes of the ops that find the largest or smallest values along an axis."""

import numpy as np

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import Shape, TensorInfo, format_shape

from ..shape_checks import (
    constant_int,
    normalize_axis,
)
from .reducing_shapes import without_unknown_axes


def arg_extreme(input: TensorInfo, dimension: TensorInfo, *, output_type: str) -> Shape:
    shape = input.shape
    if shape is None:
        return None
    given = constant_int(dimension, "dimension")
    if given is None:
        return without_unknown_axes(shape, 1, keep_dims=False)
    axis = normalize_axis(given, len(shape), "dimension")
    if shape[axis] == 0:
        raise InvalidArgumentError(
            f"input must not be empty along axis {axis}, got shape {format_shape(shape)}"
        )
    _require_indexable(shape[axis], "output_type", output_type)
    return shape[:axis] + shape[axis + 1 :]


def top_k(
    input: TensorInfo, k: TensorInfo, *, sorted: bool, index_type: str
) -> list[Shape]:
    count = constant_int(k, "k")
    if count is not None and count < 0:
        raise InvalidArgumentError(f"k must not be negative, got {count}")
    if input.shape is None:
        return [None, None]
    *rows, length = input.shape
    if count is not None and length is not None and count > length:
        raise InvalidArgumentError(
            f"k must be at most {length}, the size of input's last axis, got {count}"
        )
    _require_indexable(length, "index_type", index_type)
    return [(*rows, count)] * 2


def _require_indexable(length: int | None, name: str, dtype: str) -> None:
    if length is not None and length - 1 > np.iinfo(dtype).max:
        raise InvalidArgumentError(
            f"{name} must hold the indices of an axis of size {length}, got {dtype}"
        )
