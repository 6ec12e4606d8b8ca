"""Matrix products, arranged so that BLAS computes them."""

import math

from ..dtypes import Array
from .widening import widen


def mat_mul(
    a: Array,
    b: Array,
    *,
    transpose_a: bool,
    transpose_b: bool,
    grad_a: bool,
    grad_b: bool,
) -> Array:
    return matrix_product(a.T if transpose_a else a, b.T if transpose_b else b)


def batch_mat_mul(
    x: Array, y: Array, *, adj_x: bool, adj_y: bool, grad_x: bool, grad_y: bool
) -> Array:
    return matrix_product(_adjoint(x) if adj_x else x, _adjoint(y) if adj_y else y)


def _adjoint(x: Array) -> Array:
    return x.mT.conj() if x.dtype.kind == "c" else x.mT


def matrix_product(x: Array, y: Array) -> Array:
    """`x @ y` in the dtype of `x`. 16-bit floats are multiplied in float32."""
    left, right = _for_blas(x), _for_blas(y)
    if x.ndim > 2 and y.ndim == 2 and left.flags.c_contiguous:
        # One tall product is quicker than one for each matrix of the batch.
        rows = left.reshape(math.prod(x.shape[:-1]), x.shape[-1])
        product = (rows @ right).reshape(*x.shape[:-1], y.shape[-1])
    else:
        product = left @ right
    return product.astype(x.dtype, copy=False)


def _for_blas(x: Array) -> Array:
    x = widen(x)
    return x if x.flags.c_contiguous or x.mT.flags.c_contiguous else x.copy()
