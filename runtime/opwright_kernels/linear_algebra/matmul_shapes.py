"""Shapes of matrix products."""

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import (
    Dims,
    Shape,
    TensorInfo,
    broadcast,
    format_shape,
    merge,
)


def mat_mul(
    a: TensorInfo,
    b: TensorInfo,
    *,
    transpose_a: bool,
    transpose_b: bool,
    grad_a: bool,
    grad_b: bool,
) -> Shape:
    return _product(_matrix(a, transpose_a), _matrix(b, transpose_b), "a", "b")


def batch_mat_mul(
    x: TensorInfo,
    y: TensorInfo,
    *,
    adj_x: bool,
    adj_y: bool,
    grad_x: bool,
    grad_y: bool,
) -> Shape:
    product = _product(_matrix(x, adj_x), _matrix(y, adj_y), "x", "y")
    batch = merge(_batch(x), _batch(y), "the batch axes of x and y")
    return None if batch is None else batch + product


def batch_mat_mul_v2(
    x: TensorInfo,
    y: TensorInfo,
    *,
    adj_x: bool,
    adj_y: bool,
    grad_x: bool,
    grad_y: bool,
) -> Shape:
    product = _product(_matrix(x, adj_x), _matrix(y, adj_y), "x", "y")
    batch = broadcast(_batch(x), _batch(y), "the batch axes of x and y")
    return None if batch is None else batch + product


def _batch(tensor: TensorInfo) -> Shape:
    return None if tensor.shape is None else tensor.shape[:-2]


def _matrix(tensor: TensorInfo, transposed: bool) -> Dims:
    rows, columns = (None, None) if tensor.shape is None else tensor.shape[-2:]
    return (columns, rows) if transposed else (rows, columns)


def _product(left: Dims, right: Dims, left_name: str, right_name: str) -> Dims:
    if None not in (left[1], right[0]) and left[1] != right[0]:
        raise InvalidArgumentError(
            f"{left_name} must have as many columns as {right_name} has rows, "
            f"got {format_shape(left)} and {format_shape(right)} after any transposing"
        )
    return (left[0], right[1])
