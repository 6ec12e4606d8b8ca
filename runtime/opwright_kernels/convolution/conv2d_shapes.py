"""Shapes of the convolutions."""

from collections.abc import Sequence
from typing import Any

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.model.linking import traceable
from opwright_runtime.shapes import Dims, TensorInfo, format_shape

from ..shape_checks import constant_sizes, dims_of, require_shape, shaped_by
from .windows import Sliding, from_nhwc, read_pads, slidings, spatial, to_nhwc


def read_slidings(
    *,
    strides: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int],
    data_format: str,
    dilations: Sequence[int],
    use_cudnn_on_gpu: bool = True,
) -> tuple[Sliding, Sliding]:
    """How a convolution with these attrs moves down and across."""
    return slidings(
        spatial(strides, "strides", data_format),
        spatial(dilations, "dilations", data_format),
        read_pads(padding, explicit_paddings, data_format),
    )


@traceable
def conv2d(input: TensorInfo, filter: TensorInfo, **attrs: Any) -> Dims:
    image = to_nhwc(dims_of(input, "input", 4), attrs["data_format"])
    weights = dims_of(filter, "filter", 4)
    _check_groups(image[3], weights, "input")
    result = _output_shape(image, weights, weights[3], attrs)
    if 0 in weights[:2] and 0 not in result:
        raise InvalidArgumentError(
            f"filter must have a height and a width, got shape {format_shape(weights)}"
        )
    return result


@traceable
def depthwise_conv2d(input: TensorInfo, filter: TensorInfo, **attrs: Any) -> Dims:
    # For this op alone, TensorFlow calls a stride over batch or channels invalid.
    spatial(attrs["strides"], "strides", attrs["data_format"], InvalidArgumentError)
    image = to_nhwc(dims_of(input, "input", 4), attrs["data_format"])
    weights = dims_of(filter, "filter", 4)
    channels = weights[2] if image[3] is None else image[3]
    if weights[2] not in (None, channels):
        raise InvalidArgumentError(
            f"filter must have the {channels} channels of input on axis 2, "
            f"got shape {format_shape(weights)}"
        )
    depth = None if channels is None or weights[3] is None else channels * weights[3]
    return _output_shape(image, weights, depth, attrs)


def conv2d_backprop_input(
    input_sizes: TensorInfo, filter: TensorInfo, out_backprop: TensorInfo, **attrs: Any
) -> Dims:
    data_format = attrs["data_format"]
    weights = dims_of(filter, "filter", 4)
    given = dims_of(out_backprop, "out_backprop", 4)
    (length,) = dims_of(input_sizes, "input_sizes", 1)
    if length not in (None, 2, 4):
        raise InvalidArgumentError(
            f"input_sizes must have 4 entries, or 2 for height and width, got {length}"
        )
    sizes = constant_sizes(input_sizes, "input_sizes") or (None,) * 4
    image = full_input_sizes(sizes, weights, given, data_format)
    _check_groups(image[3], weights, "input_sizes")
    _check_backprop(out_backprop, _output_shape(image, weights, weights[3], attrs))
    batch = given[0] if image[0] is None else image[0]
    return from_nhwc((batch, *image[1:]), data_format)


def conv2d_backprop_filter(
    input: TensorInfo, filter_sizes: TensorInfo, out_backprop: TensorInfo, **attrs: Any
) -> None:
    filter = shaped_by(filter_sizes, "filter_sizes")
    _check_backprop(out_backprop, conv2d(input, filter, **attrs))


def depthwise_conv2d_backprop_input(
    input_sizes: TensorInfo, filter: TensorInfo, out_backprop: TensorInfo, **attrs: Any
) -> None:
    input = shaped_by(input_sizes, "input_sizes")
    _check_backprop(out_backprop, depthwise_conv2d(input, filter, **attrs))


def depthwise_conv2d_backprop_filter(
    input: TensorInfo, filter_sizes: TensorInfo, out_backprop: TensorInfo, **attrs: Any
) -> None:
    filter = shaped_by(filter_sizes, "filter_sizes")
    _check_backprop(out_backprop, depthwise_conv2d(input, filter, **attrs))


def _check_backprop(out_backprop: TensorInfo, wanted: Dims) -> None:
    require_shape(out_backprop, "out_backprop", wanted, "the convolution's")


def full_input_sizes(
    sizes: Sequence[Any], filter_shape: Dims, output_shape: Dims, data_format: str
) -> tuple[Any, ...]:
    """The NHWC shape that `input_sizes` stands for, be it four sizes or two."""
    if len(sizes) == 4:
        return to_nhwc(sizes, data_format)
    return output_shape[0], *sizes, filter_shape[2]


def _check_groups(channels: int | None, weights: Dims, name: str) -> None:
    group_depth, outputs = weights[2:]
    if group_depth == 0:
        raise InvalidArgumentError(
            f"filter must have an input channel, got shape {format_shape(weights)}"
        )
    if channels is None or group_depth is None:
        return
    groups = channels // group_depth
    if channels % group_depth:
        raise InvalidArgumentError(
            f"the channels of {name} must be a multiple of filter's {group_depth} "
            f"input channels, got {channels}"
        )
    if groups and outputs is not None and outputs % groups:
        raise InvalidArgumentError(
            f"filter's output channels must be a multiple of the {groups} groups, "
            f"got {outputs}"
        )


def _output_shape(
    image: Dims, weights: Dims, depth: int | None, attrs: dict[str, Any]
) -> Dims:
    down, across = read_slidings(**attrs)
    height = down.output_size(image[1], weights[0])
    width = across.output_size(image[2], weights[1])
    return from_nhwc((image[0], height, width, depth), attrs["data_format"])
