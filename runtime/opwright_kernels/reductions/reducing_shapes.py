"""Shapes of the ops that combine the values along some axes."""

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import Shape, TensorInfo

from ..shape_checks import (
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
        return without_unknown_axes(shape, element_count(axis.shape), keep_dims)
    axes = normalize_axes(given, len(shape), "axis")
    if keep_dims:
        return tuple(1 if index in axes else size for index, size in enumerate(shape))
    return tuple(size for index, size in enumerate(shape) if index not in axes)


def without_unknown_axes(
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
