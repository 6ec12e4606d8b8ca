"""The gradients of roots and reciprocals, from the forward op's output."""

import numpy as np

from opwright_runtime.arrays.dtypes import Array

from ..cpu.widening import both_in_float32


@both_in_float32
def sqrt_grad(y: Array, dy: Array) -> Array:
    return np.asarray(0.5 * dy / y.conj())


@both_in_float32
def rsqrt_grad(y: Array, dy: Array) -> Array:
    y = y.conj()
    return np.asarray(-0.5 * (dy * y) * (y * y))


@both_in_float32
def reciprocal_grad(y: Array, dy: Array) -> Array:
    y = y.conj()
    return np.asarray(-dy * (y * y))
