"""Shapes of constants, placeholders, identities and branches."""

from opwright_runtime.dtypes import Array
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import Shape, TensorInfo, compatible, format_shape


def const(*, value: Array, dtype: str) -> Shape:
    return value.shape


def placeholder(*, dtype: str, shape: Shape) -> Shape:
    return shape


def placeholder_with_default(input: TensorInfo, *, shape: Shape) -> Shape:
    if not compatible(input.shape, shape):
        raise InvalidArgumentError(
            f"input must have shape {format_shape(shape)}, "
            f"got {format_shape(input.shape)}"
        )
    return shape  # a feed need not be as specific as the default


def identity_n(input: list[TensorInfo]) -> list[Shape]:
    return [tensor.shape for tensor in input]


def merge(inputs: list[TensorInfo]) -> list[Shape]:
    """What holds whichever input is live."""
    shapes = [tensor.shape for tensor in inputs if tensor.shape is not None]
    if len(shapes) < len(inputs) or len({len(shape) for shape in shapes}) != 1:
        return [None, ()]
    axes = zip(*shapes, strict=True)
    return [tuple(sizes[0] if len(set(sizes)) == 1 else None for sizes in axes), ()]
