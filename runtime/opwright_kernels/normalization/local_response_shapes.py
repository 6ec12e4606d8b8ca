"""The shapes that local response normalisation takes."""

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import Shape, TensorInfo

from ..convolution.windows import MAX_INT32


def lrn(
    input: TensorInfo, *, depth_radius: int, bias: float, alpha: float, beta: float
) -> Shape:
    if not 0 <= depth_radius <= MAX_INT32:
        raise InvalidArgumentError(
            f"depth_radius must be from 0 to {MAX_INT32}, got {depth_radius}"
        )
    return input.shape
