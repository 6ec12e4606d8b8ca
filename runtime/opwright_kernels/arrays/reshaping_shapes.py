"""Shapes of the ops that measure a tensor or rearrange its axes."""

import math
from collections.abc import Sequence

import numpy as np

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import MAX_RANK, Dims, Shape, TensorInfo, format_shape

from ..shape_checks import (
    constant_int,
    constant_ints,
    dims_for_each,
    element_count,
    normalize_axes,
    normalize_axis,
    require_rank,
    unknown_dims,
)


def shape(input: TensorInfo, *, out_type: str) -> Shape:
    _require_fit(max(filter(None, input.shape or ()), default=0), out_type)
    return (input.rank,)


def size(input: TensorInfo, *, out_type: str) -> Shape:
    _require_fit(element_count(input.shape) or 0, out_type)
    return ()


def _require_fit(size: int, out_type: str) -> None:
    if size > np.iinfo(out_type).max:
        raise InvalidArgumentError(f"out_type {out_type} cannot hold the size {size}")


def reshape(tensor: TensorInfo, shape: TensorInfo) -> Shape:
    require_rank(shape, "shape", at_most=1)
    unknown = unknown_dims(element_count(shape.shape))
    sizes = constant_ints(shape)
    return unknown if sizes is None else reshaped(tensor.shape, sizes)


def reshaped(old: Shape, sizes: Sequence[int]) -> Dims:
    """`sizes` with its -1 worked out, if it can hold the values of the `old` shape."""
    if sizes.count(-1) > 1 or any(size < -1 for size in sizes):
        raise InvalidArgumentError(
            f"shape must hold sizes of 0 or more and at most one -1, got {list(sizes)}"
        )
    count = element_count(old)
    missing = None
    if count is not None and -1 in sizes:
        # Beside a 0 any size would do; TensorFlow then divides the other sizes.
        total = math.prod(filter(None, old or ())) if 0 in sizes else count
        missing = total // math.prod(size for size in sizes if size > 0)
    new = tuple(missing if size == -1 else size for size in sizes)
    if count is not None and element_count(new) != count:
        raise InvalidArgumentError(
            f"shape must hold the {count} values of a tensor of shape "
            f"{format_shape(old)}, got {list(sizes)}"
        )
    return new


def squeeze(input: TensorInfo, *, axis: tuple[int, ...]) -> Shape:
    dims = input.shape
    if dims is None:
        return None
    if not axis:
        return None if None in dims else tuple(size for size in dims if size != 1)
    axes = normalize_axes(axis, len(dims), "axis", allow_repeats=True)
    for index in axes:
        if dims[index] not in (1, None):
            raise InvalidArgumentError(
                f"input must have size 1 on axis {index}, got shape {format_shape(dims)}"
            )
    return tuple(size for index, size in enumerate(dims) if index not in axes)


def expand_dims(input: TensorInfo, axis: TensorInfo) -> Shape:
    position = constant_int(axis, "axis", max_rank=MAX_RANK)
    if input.shape is None:
        return None
    if position is None:
        return unknown_dims(len(input.shape) + 1)
    return inserted(input.shape, position, 1)


def inserted(dims: Dims, axis: int, size: int | None) -> Dims:
    """`dims` with one more size, which lands at `axis` of the result."""
    axis = normalize_axis(axis, len(dims) + 1, "axis")
    return (*dims[:axis], size, *dims[axis:])


def transpose(x: TensorInfo, perm: TensorInfo) -> Shape:
    dims = dims_for_each(x, "x", perm=perm)
    order = constant_ints(perm)
    if dims is None or order is None:
        return dims and unknown_dims(len(dims))
    return tuple(dims[axis] for axis in normalize_axes(order, len(dims), "perm"))


def reverse(tensor: TensorInfo, axis: TensorInfo) -> Shape:
    # TensorFlow ignores axis when there is nothing to reverse.
    if tensor.rank != 0 and element_count(tensor.shape) != 0:
        require_rank(axis, "axis", at_least=1, at_most=1)
        if tensor.rank is not None:
            normalize_axes(constant_ints(axis) or (), tensor.rank, "axis")
    return tensor.shape
