"""Brings batches of images into the layout and dtype that loops take, and back."""

import numpy as np

from opwright_runtime.arrays.dtypes import Array, NumpyDType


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
