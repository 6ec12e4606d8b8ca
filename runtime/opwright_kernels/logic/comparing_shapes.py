"""Shapes of the tests for equality."""

from opwright_runtime.model.linking import traceable
from opwright_runtime.shapes import (
    Shape,
    TensorInfo,
    broadcast,
)


@traceable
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
    return any(a not in (None, 1) and b not in (None, 1, a) for a, b in pairs)
