"""The shape of a reshaped tensor."""

import math
from collections.abc import Sequence

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.model.linking import traceable
from opwright_runtime.shapes import Dims, Shape, TensorInfo, format_shape

from ..shape_checks import (
    constant_ints,
    element_count,
    require_rank,
    unknown_dims,
)


@traceable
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
