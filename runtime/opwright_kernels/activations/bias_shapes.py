"""The shape of a tensor with a bias added."""

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import (
    Shape,
    TensorInfo,
    compatible,
    format_shape,
)

from ..shape_checks import require_rank


def bias_add(value: TensorInfo, bias: TensorInfo, *, data_format: str) -> Shape:
    require_rank(value, "value", at_least=2)
    if value.shape is None or bias.shape is None:
        return value.shape
    axis = 1 if data_format == "NCHW" else len(value.shape) - 1
    channels = value.shape[axis : axis + 1]
    if not compatible(channels, bias.shape):
        raise InvalidArgumentError(
            f"bias must have a value for each of the {channels[0]} channels of value "
            f"{format_shape(value.shape)} in {data_format}, got {bias.shape[0]}"
        )
    known = bias.shape if channels == (None,) else channels
    return (*value.shape[:axis], *known, *value.shape[axis + 1 :])
