"""Kernels that move blocks of pixels into the channels or the batch, and back."""

import math
from collections.abc import Callable
from typing import cast

import numpy as np

from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.shapes import Shape, TensorInfo

from . import blocks_shapes as block_shapes
from .filling import zeros
from .padding import padded

VECTOR = 4  # the channels that NCHW_VECT_C keeps together in its last axis


def depth_to_space(input: Array, *, block_size: int, data_format: str) -> Array:
    image = _channels_last(input, data_format)
    batch, height, width, channels = image.shape
    depth = channels // block_size**2
    if image.size:  # numpy might find the split axes of an empty one too large
        image = image.reshape(batch, height, width, block_size, block_size, depth)
        image = image.swapaxes(2, 3)
    image = image.reshape(batch, height * block_size, width * block_size, depth)
    return _in_format(image, data_format)


def space_to_depth(input: Array, *, block_size: int, data_format: str) -> Array:
    image = _channels_last(input, data_format)
    batch, height, width, channels = image.shape
    rows, columns = height // block_size, width // block_size
    if image.size:
        image = image.reshape(batch, rows, block_size, columns, block_size, channels)
        image = image.swapaxes(2, 3)
    image = image.reshape(batch, rows, columns, channels * block_size**2)
    return _in_format(image, data_format)


def _channels_last(image: Array, data_format: str) -> Array:
    if data_format == "NHWC":
        return image
    moved = np.moveaxis(image, 1, 3)
    return moved.reshape(*moved.shape[:3], math.prod(moved.shape[3:]))


def _in_format(image: Array, data_format: str) -> Array:
    if data_format == "NCHW_VECT_C":
        image = image.reshape(*image.shape[:3], image.shape[3] // VECTOR, VECTOR)
    return image if data_format == "NHWC" else np.moveaxis(image, 3, 1)


def space_to_batch(input: Array, block_shape: Array, paddings: Array) -> Array:
    if input.size == 0:
        return _blank(block_shapes.space_to_batch, input, block_shape, paddings)
    blocks = block_shape.tolist()
    count = len(blocks)
    rest = input.shape[count + 1 :]
    whole = padded(input, [(0, 0), *paddings.tolist(), *[(0, 0)] * len(rest)])
    grid = [whole.shape[axis] // block for axis, block in enumerate(blocks, 1)]
    split = [size for pair in zip(grid, blocks, strict=True) for size in pair]
    whole = whole.reshape(len(input), *split, *rest)
    whole = np.moveaxis(whole, _offset_axes(count), range(count))
    return whole.reshape(-1, *grid, *rest)


def batch_to_space(input: Array, block_shape: Array, crops: Array) -> Array:
    if input.size == 0:
        return _blank(block_shapes.batch_to_space, input, block_shape, crops)
    blocks = block_shape.tolist()
    count = len(blocks)
    batch = len(input) // math.prod(blocks)
    sizes = [input.shape[axis] * block for axis, block in enumerate(blocks, 1)]
    whole = input.reshape(*blocks, batch, *input.shape[1:])
    whole = np.moveaxis(whole, range(count), _offset_axes(count))
    whole = whole.reshape(batch, *sizes, *input.shape[count + 1 :])
    kept = [slice(before, -after or None) for before, after in crops.tolist()]
    return whole[(slice(None), *kept)]


def _offset_axes(count: int) -> range:
    """Where the offsets lie in `[batch, row, offset, column, offset, ...]`."""
    return range(2, 2 * count + 1, 2)


def _blank(rule: Callable[..., Shape], *inputs: Array) -> Array:
    """The result for an empty input, whose split axes numpy might find too large."""
    shape = rule(*map(TensorInfo.of, inputs))
    return zeros(cast(tuple[int, ...], shape), inputs[0].dtype)
