"""Shapes of the tests for equality, and of choices between two tensors."""

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import (
    Shape,
    TensorInfo,
    broadcast,
    compatible,
    format_shape,
    merge,
)


def equality(x: TensorInfo, y: TensorInfo, *, incompatible_shape_error: bool) -> Shape:
    if incompatible_shape_error:
        return broadcast(x.shape, y.shape, "x and y")
    if x.shape is None or y.shape is None:
        return None
    if shapes_clash(x.shape, y.shape):
        return ()
    pairs = zip(reversed(x.shape), reversed(y.shape), strict=False)
    may_clash = any(None in pair and 1 not in pair for pair in pairs)
    return None if may_clash else broadcast(x.shape, y.shape, "x and y")


def shapes_clash(first: Shape, second: Shape) -> bool:
    """Whether two shapes are certain not to broadcast."""
    pairs = zip(reversed(first or ()), reversed(second or ()), strict=False)
    return any(len({*pair} - {1, None}) == 2 for pair in pairs)


def select(condition: TensorInfo, x: TensorInfo, y: TensorInfo) -> Shape:
    shape = merge(x.shape, y.shape, "x and y")
    if not condition.shape:
        return shape
    picks_rows = condition.rank == 1
    if shape is None:
        return None if picks_rows else condition.shape
    covered = shape[:1] if picks_rows else shape
    if not compatible(condition.shape, covered):
        raise InvalidArgumentError(
            "condition must be a scalar, have a value for each row of x or have its "
            f"shape {format_shape(shape)}, got {format_shape(condition.shape)}"
        )
    known = merge(condition.shape, covered, "condition and x") or ()
    return known + shape[len(known) :]
