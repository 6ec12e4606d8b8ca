"""Brings batches of images into the layout and dtype that loops take, and back."""

import math

import numpy as np

from ..dtypes import Array, NumpyDType
from ..errors import ResourceExhaustedError
from ..shapes import format_shape

_MAX_VALUES = 2**59  # past this, numpy raises ValueError in place of MemoryError


def allocate(shape: tuple[int, ...], dtype: NumpyDType) -> Array:
    """An uninitialised result, of a shape that a caller's numbers decide."""
    if math.prod(size or 1 for size in shape) > _MAX_VALUES:
        raise ResourceExhaustedError(
            f"a result of shape {format_shape(shape)} is too large"
        )
    return np.empty(shape, dtype)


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
