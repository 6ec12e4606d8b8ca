"""Shapes of the pools."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from opwright_runtime.errors import InvalidArgumentError, UnimplementedError
from opwright_runtime.model.linking import traceable
from opwright_runtime.shapes import Dims, TensorInfo, format_shape

from ..shape_checks import dims_of, require_shape, shaped_by
from .windows import Sliding, from_nhwc, per_axis, read_pads, slidings, to_nhwc


class Pooling(NamedTuple):
    """A window's size, and how it moves."""

    height: int
    width: int
    depth: int
    down: Sliding
    across: Sliding


def read_pooling(
    *,
    ksize: Sequence[int],
    strides: Sequence[int],
    padding: str,
    data_format: str,
    explicit_paddings: Sequence[int] = (),
) -> Pooling:
    batch, height, width, depth = per_axis(ksize, "ksize", data_format)
    batch_stride, *steps, depth_stride = per_axis(strides, "strides", data_format)
    pads = read_pads(padding, explicit_paddings, data_format)
    got = f"got ksize {list(ksize)} and strides {list(strides)}"
    if batch != 1 or batch_stride != 1:
        raise UnimplementedError(f"ksize and strides must be 1 for the batch, {got}")
    if pads is not None and (max(pads[0]) >= height or max(pads[1]) >= width):
        raise InvalidArgumentError(
            f"explicit_paddings must be smaller than the {height} by {width} window, "
            f"got {list(explicit_paddings)}"
        )
    if depth > 1:
        if (height, width, depth_stride) != (1, 1, depth) or padding == "EXPLICIT":
            raise UnimplementedError(
                "a window over channels must cover one pixel, move by its own depth "
                f"and have no explicit padding, {got}"
            )
        steps = [1, 1]
    return Pooling(height, width, depth, *slidings(steps, (1, 1), pads))


@traceable
def max_pool(input: TensorInfo, **attrs: Any) -> Dims:
    pooling, data_format = read_pooling(**attrs), attrs["data_format"]
    if data_format != "NCHW_VECT_C":
        return _pooled(dims_of(input, "input", 4), pooling, data_format)
    *outer, vector = dims = dims_of(input, "input", 5)
    if vector not in (None, 4, 32):
        raise InvalidArgumentError(
            "input must have a last axis of 4 or 32 in NCHW_VECT_C, "
            f"got shape {format_shape(dims)}"
        )
    # The pooled channels must fill whole vectors, so the count of vectors is divided.
    return *_pooled(tuple(outer), pooling, data_format), vector


@traceable
def avg_pool(value: TensorInfo, **attrs: Any) -> Dims:
    pooling = read_pooling(**attrs)
    if pooling.depth > 1:
        raise UnimplementedError(
            f"ksize must be 1 for the channels, got {list(attrs['ksize'])}"
        )
    return _pooled(dims_of(value, "value", 4), pooling, attrs["data_format"])


def max_pool_grad(
    orig_input: TensorInfo, orig_output: TensorInfo, grad: TensorInfo, **attrs: Any
) -> None:
    wanted = max_pool(orig_input, **attrs)
    require_shape(orig_output, "orig_output", wanted, "the pool's")


def avg_pool_grad(orig_input_shape: TensorInfo, grad: TensorInfo, **attrs: Any) -> None:
    value = shaped_by(orig_input_shape, "orig_input_shape")
    require_shape(grad, "grad", avg_pool(value, **attrs), "the pool's")


def _pooled(dims: Dims, pooling: Pooling, data_format: str) -> Dims:
    batch, height, width, channels = to_nhwc(dims, data_format)
    if channels is not None and channels % pooling.depth:
        raise UnimplementedError(
            f"the window's depth must divide the channel axis of {channels}, "
            f"got {pooling.depth}"
        )
    sizes = (
        batch,
        pooling.down.output_size(height, pooling.height),
        pooling.across.output_size(width, pooling.width),
        None if channels is None else channels // pooling.depth,
    )
    return from_nhwc(sizes, data_format)
