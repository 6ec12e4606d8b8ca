"""Tests for equality, and choices between two tensors."""

import numpy as np

from opwright_runtime.arrays.dtypes import Array

from .comparing_shapes import shapes_clash


def equal(x: Array, y: Array, *, incompatible_shape_error: bool) -> Array:
    if not incompatible_shape_error and shapes_clash(x.shape, y.shape):
        return np.array(False)
    return np.asarray(x == y)


def not_equal(x: Array, y: Array, *, incompatible_shape_error: bool) -> Array:
    return ~equal(x, y, incompatible_shape_error=incompatible_shape_error)


def select(condition: Array, x: Array, y: Array) -> Array:
    trailing = (1,) * (x.ndim - condition.ndim)
    return np.where(condition.reshape(condition.shape + trailing), x, y)
