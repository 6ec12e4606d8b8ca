"""Shapes of the ops that combine or rank the values along some axes."""

import numpy as np

from ...errors import InvalidArgumentError
from ...shapes import Shape, TensorInfo, format_shape
from .axes import (
    constant_int,
    constant_ints,
    element_count,
    normalize_axes,
    normalize_axis,
    unknown_dims,
)


def reduction(input: TensorInfo, axis: TensorInfo, *, keep_dims: bool) -> Shape:
    shape = input.shape
    if shape is None:
        return None
    given = constant_ints(axis)
    if given is None:
        return _without_unknown_axes(shape, element_count(axis.shape), keep_dims)
    axes = normalize_axes(given, len(shape), "axis")
    if keep_dims:
        return tuple(1 if index in axes else size for index, size in enumerate(shape))
    return tuple(size for index, size in enumerate(shape) if index not in axes)


def _without_unknown_axes(
    shape: tuple[int | None, ...], count: int | None, keep_dims: bool
) -> Shape:
    if count is not None and count > len(shape):
        raise InvalidArgumentError(
            f"the input has {len(shape)} axes, too few to reduce {count}"
        )
    if count == 0 or not shape:
        return shape
    if keep_dims:
        return tuple(1 if size == 1 or count == len(shape) else None for size in shape)
    return None if count is None else unknown_dims(len(shape) - count)


def cumsum(x: TensorInfo, axis: TensorInfo, *, exclusive: bool, reverse: bool) -> Shape:
    index = constant_int(axis, "axis")
    if index is not None and x.rank is not None:
        normalize_axis(index, x.rank, "axis")
    return x.shape


def arg_extreme(input: TensorInfo, dimension: TensorInfo, *, output_type: str) -> Shape:
    shape = input.shape
    if shape is None:
        return None
    given = constant_int(dimension, "dimension")
    if given is None:
        return _without_unknown_axes(shape, 1, keep_dims=False)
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
