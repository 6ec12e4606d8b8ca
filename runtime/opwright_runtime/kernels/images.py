"""Brings batches of images into the layout and dtype that loops take, and back."""

import ctypes
import math

import numpy as np

from ..dtypes import Array, NumpyDType
from ..errors import ResourceExhaustedError
from ..shapes import format_shape

_CACHE_LINE = 64
_MAX_VALUES = 2**59  # past this, numpy raises ValueError in place of MemoryError


def allocate(shape: tuple[int, ...], dtype: NumpyDType) -> Array:
    """An uninitialised result, of a shape that a caller's numbers decide."""
    if math.prod(size or 1 for size in shape) > _MAX_VALUES:
        raise ResourceExhaustedError(
            f"a result of shape {format_shape(shape)} is too large"
        )
    return np.empty(shape, dtype)


def allocate_aligned(shape: tuple[int, ...], dtype: np.dtype[np.generic]) -> Array:
    """Starts on a cache line. numpy's arrays don't, so half of all vectors straddle two."""
    memory = np.empty(math.prod(shape) * dtype.itemsize + _CACHE_LINE, np.uint8)
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory.data))
    return np.ndarray(shape, dtype, memory, -address % _CACHE_LINE)


def working_dtype(dtype: np.dtype[np.generic]) -> np.dtype[np.generic]:
    """16-bit floats are computed in float32, and rounded once at the end."""
    return np.dtype(np.float32) if dtype.itemsize < 4 else dtype


def to_channels_last(images: Array, data_format: str, dtype: NumpyDType) -> Array:
    if data_format != "NHWC":
        images = images.transpose(0, 2, 3, 1)
    return images.astype(dtype, order="C", copy=False)


def from_channels_last(images: Array, data_format: str, dtype: NumpyDType) -> Array:
    if data_format != "NHWC":
        images = images.transpose(0, 3, 1, 2)
    return images.astype(dtype, order="C", copy=False)
