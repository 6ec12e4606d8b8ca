"""Shapes of the ops that fill a tensor with copies of a value or of another tensor."""

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import Shape, TensorInfo, format_shape

from ..shape_checks import (
    constant_int,
    constant_sizes,
    dims_for_each,
    element_count,
    require_rank,
)
from .reshaping_shapes import inserted


def fill(dims: TensorInfo, value: TensorInfo) -> Shape:
    # Old graphs write a vector of one size as a scalar, and a scalar as such a vector.
    require_rank(dims, "dims", at_most=1)
    if value.shape not in (None, (), (1,), (None,)):
        raise InvalidArgumentError(
            f"value must be a scalar, got shape {format_shape(value.shape)}"
        )
    return constant_sizes(dims, "dims")


def broadcast_to(input: TensorInfo, shape: TensorInfo) -> Shape:
    target = constant_sizes(shape, "shape")
    if target is None or input.shape is None:
        return target
    spare = len(target) - len(input.shape)
    pairs = list(zip(input.shape, target[spare:], strict=False))
    if spare < 0 or any(
        old not in (1, None, new) and new is not None for old, new in pairs
    ):
        raise InvalidArgumentError(
            f"input must broadcast to shape {format_shape(target)}, "
            f"got {format_shape(input.shape)}"
        )
    return (*target[:spare], *(new if old in (1, None) else old for old, new in pairs))


def tile(input: TensorInfo, multiples: TensorInfo) -> Shape:
    dims = dims_for_each(input, "input", multiples=multiples)
    if dims is None:
        return None
    times = constant_sizes(multiples, "multiples") or (None,) * len(dims)
    return tuple(map(element_count, zip(dims, times, strict=True)))


def one_hot(
    indices: TensorInfo,
    depth: TensorInfo,
    on_value: TensorInfo,
    off_value: TensorInfo,
    *,
    axis: int,
) -> Shape:
    size = constant_int(depth, "depth")
    if size is not None and size < 0:
        raise InvalidArgumentError(f"depth must not be negative, got {size}")
    rank = indices.rank
    if axis < -1 or (rank is not None and axis > rank):
        wanted = "at least -1" if rank is None else f"in [-1, {rank}]"
        raise InvalidArgumentError(f"axis must be {wanted}, got {axis}")
    return None if indices.shape is None else inserted(indices.shape, axis, size)
