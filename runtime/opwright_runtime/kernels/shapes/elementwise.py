"""Shapes of the elementwise ops that a pattern can't describe."""

from ...errors import InvalidArgumentError
from ...shapes import Shape, TensorInfo, broadcast, compatible, format_shape, merge
from .axes import require_rank


def add_n(inputs: list[TensorInfo]) -> Shape:
    shape = None
    for tensor in inputs:
        shape = merge(shape, tensor.shape, "all inputs")
    return shape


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


def fake_quant(
    inputs: TensorInfo,
    min: TensorInfo,
    max: TensorInfo,
    *,
    num_bits: int,
    narrow_range: bool,
) -> Shape:
    if not 2 <= num_bits <= 16:
        raise InvalidArgumentError(f"num_bits must be in [2, 16], got {num_bits}")
    return inputs.shape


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
