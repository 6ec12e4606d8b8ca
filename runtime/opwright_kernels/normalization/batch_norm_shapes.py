"""Shapes of batch normalisation and its gradient."""

from typing import Any

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import Shape, TensorInfo, merge

from ..shape_checks import dims_of, require_rank


def channel_axis(data_format: str) -> int:
    return -1 if data_format.endswith("C") else 1


def fused_batch_norm(
    x: TensorInfo,
    scale: TensorInfo,
    offset: TensorInfo,
    mean: TensorInfo,
    variance: TensorInfo,
    *,
    epsilon: float,
    exponential_avg_factor: float,
    data_format: str,
    is_training: bool,
) -> list[Shape]:
    require_rank(x, "x", at_least=4, at_most=5)
    vectors = {"scale": scale, "offset": offset}
    if not is_training or exponential_avg_factor != 1:
        vectors |= {"mean": mean, "variance": variance}
    shape, per_channel = _match_channels(x.shape, data_format, vectors)
    return [shape, *[per_channel] * 4]


def fused_batch_norm_v3(
    x: TensorInfo,
    scale: TensorInfo,
    offset: TensorInfo,
    mean: TensorInfo,
    variance: TensorInfo,
    **attrs: Any,
) -> list[Shape]:
    return [*fused_batch_norm(x, scale, offset, mean, variance, **attrs), ()]


def fused_batch_norm_grad(
    y_backprop: TensorInfo,
    x: TensorInfo,
    scale: TensorInfo,
    mean: TensorInfo,
    variance: TensorInfo,
    unused_reserve: TensorInfo | None = None,
    *,
    epsilon: float,
    data_format: str,
    is_training: bool,
) -> list[Shape]:
    require_rank(y_backprop, "y_backprop", at_least=4, at_most=5)
    require_rank(x, "x", at_least=4, at_most=5)
    shape = merge(y_backprop.shape, x.shape, "y_backprop and x")
    vectors = {"scale": scale, "reserve_space_1": mean, "reserve_space_2": variance}
    shape, per_channel = _match_channels(shape, data_format, vectors)
    return [shape, per_channel, per_channel, (0,), (0,)]


def _match_channels(
    shape: Shape, data_format: str, vectors: dict[str, TensorInfo]
) -> tuple[Shape, Shape]:
    """The shapes of x and of a vector that has one value for each of its channels."""
    axis = channel_axis(data_format)
    channels = None if shape is None else shape[axis]
    source = f"x has {channels} channels in {data_format}"
    for name, vector in vectors.items():
        (length,) = dims_of(vector, name, 1)
        if channels is None:
            channels, source = length, f"{name} has {length}"
        elif length not in (None, channels):
            raise InvalidArgumentError(
                f"{name} must have one value per channel, got {length} where {source}"
            )
    if shape is None:
        return None, (channels,)
    sizes = list(shape)
    sizes[axis] = channels
    return tuple(sizes), (channels,)
