"""Shapes of the ops that draw a tensor of random values."""

import math

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import Shape, TensorInfo, format_shape

from ..shape_checks import constant_int, constant_sizes, element_count

_MAX_VALUES = 2**56  # past any memory, and short of where numpy's sizes overflow


def drawn(shape: TensorInfo, *, seed: int, seed2: int, dtype: str) -> Shape:
    return _sizes(shape)


def drawn_ints(
    shape: TensorInfo, minval: TensorInfo, maxval: TensorInfo, *, seed: int, seed2: int
) -> Shape:
    sizes = _sizes(shape)
    low, high = constant_int(minval, "minval"), constant_int(maxval, "maxval")
    if low is not None and high is not None and low >= high and element_count(sizes):
        raise InvalidArgumentError(
            f"minval must be less than maxval, got {low} and {high}"
        )
    return sizes


def _sizes(shape: TensorInfo) -> Shape:
    sizes = constant_sizes(shape, "shape")
    if math.prod(size or 1 for size in sizes or ()) > _MAX_VALUES:
        raise InvalidArgumentError(f"shape is too large, got {format_shape(sizes)}")
    return sizes
