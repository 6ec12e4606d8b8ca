"""Shapes of the ops that move blocks of pixels into the channels or the batch, and back."""

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import MAX_RANK, Dims, Shape, TensorInfo, format_shape

from ..shape_checks import constant_ints, dims_of, element_count, require_rank
from .padding_shapes import constant_pairs

VECTOR = 4  # the channels that NCHW_VECT_C keeps together in its last axis


def depth_to_space(input: TensorInfo, *, block_size: int, data_format: str) -> Shape:
    batch, height, width, channels = _channels_last(input, data_format)
    height, width = _times(height, block_size), _times(width, block_size)
    channels = _divided(channels, block_size**2, "the channel count of input")
    return _in_format((batch, height, width, channels), data_format)


def space_to_depth(input: TensorInfo, *, block_size: int, data_format: str) -> Shape:
    batch, height, width, channels = _channels_last(input, data_format)
    height = _divided(height, block_size, "the height of input")
    width = _divided(width, block_size, "the width of input")
    channels = _times(channels, block_size**2)
    return _in_format((batch, height, width, channels), data_format)


def _channels_last(input: TensorInfo, data_format: str) -> Dims:
    dims = dims_of(input, "input", 5 if data_format == "NCHW_VECT_C" else 4)
    if data_format == "NHWC":
        return dims
    batch, channels, height, width = dims[:4]
    if data_format == "NCHW_VECT_C":
        if dims[4] not in (None, VECTOR):
            raise InvalidArgumentError(
                f"the last size of input must be {VECTOR} in {data_format}, "
                f"got shape {format_shape(dims)}"
            )
        channels = _times(channels, VECTOR)
    return (batch, height, width, channels)


def _in_format(dims: Dims, data_format: str) -> Dims:
    batch, height, width, channels = dims
    if data_format == "NCHW_VECT_C":
        vectors = _divided(channels, VECTOR, "the channel count of the result")
        return (batch, vectors, height, width, VECTOR)
    return dims if data_format == "NHWC" else (batch, channels, height, width)


def space_to_batch(
    input: TensorInfo, block_shape: TensorInfo, paddings: TensorInfo
) -> Shape:
    blocks = _blocks(input, block_shape, paddings)
    pairs = constant_pairs(paddings, "paddings")
    if input.shape is None or blocks is None:
        return input.shape and (None,) * len(input.shape)
    batch, *sizes = input.shape
    for index, block in enumerate(blocks):
        size = sizes[index]
        padded = None if size is None or pairs is None else size + sum(pairs[index])
        sizes[index] = _divided(padded, block, f"the padded size of axis {index + 1}")
    return (_times(batch, element_count(blocks)), *sizes)


def batch_to_space(
    input: TensorInfo, block_shape: TensorInfo, crops: TensorInfo
) -> Shape:
    blocks = _blocks(input, block_shape, crops)
    pairs = constant_pairs(crops, "crops")
    if input.shape is None or blocks is None:
        return input.shape and (None,) * len(input.shape)
    batch, *sizes = input.shape
    for index, block in enumerate(blocks):
        full = _times(sizes[index], block)
        if full is None or pairs is None:
            sizes[index] = None
        elif sum(pairs[index]) > full:
            raise InvalidArgumentError(
                f"crops[{index}] must add up to at most {full}, got {pairs[index]}"
            )
        else:
            sizes[index] = full - sum(pairs[index])
    return (_divided(batch, element_count(blocks), "the batch size of input"), *sizes)


def _blocks(input: TensorInfo, block_shape: TensorInfo, amounts: TensorInfo) -> Shape:
    """The block's size along each spatial axis."""
    lengths = (tensor.shape[0] for tensor in (block_shape, amounts) if tensor.shape)
    count = next((length for length in lengths if length is not None), None)
    require_rank(input, "input", at_least=1 + (count or 0))
    if count is None:
        return None
    # The kernels split each spatial axis in two.
    require_rank(input, "input", at_most=MAX_RANK - count)
    blocks = constant_ints(block_shape)
    if blocks is not None and any(block < 1 for block in blocks):
        raise InvalidArgumentError(f"block_shape must be positive, got {list(blocks)}")
    return blocks or (None,) * count


def _times(size: int | None, factor: int | None) -> int | None:
    return element_count((size, factor))


def _divided(size: int | None, divisor: int | None, label: str) -> int | None:
    if size is None or divisor is None:
        return None
    if size % divisor:
        raise InvalidArgumentError(
            f"{label} must be a multiple of {divisor}, got {size}"
        )
    return size // divisor
