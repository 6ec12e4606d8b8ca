"""Nearest-neighbour resizing, and the sampling positions that all resizes share."""

import numpy as np

from opwright_runtime.arrays.dtypes import Array

from ..cpu.memory import allocate


def sample_positions(
    old: int, new: int, align_corners: bool, half_pixel_centers: bool
) -> Array:
    """Where each new pixel falls among the old ones.

    This is float32 step by step, as in TensorFlow: rounding decides which pixel is hit.
    """
    if align_corners and new > 1:
        scale = np.float32(old - 1) / np.float32(new - 1)
    else:
        scale = np.float32(old) / np.float32(new)
    pixels = np.arange(new).astype(np.float32)
    positions: Array = (pixels + 0.5 if half_pixel_centers else pixels) * scale
    return positions


def nearest(old: int, new: int, align_corners: bool, half_pixel_centers: bool) -> Array:
    positions = sample_positions(old, new, align_corners, half_pixel_centers)
    # Halves round up. In float64, adding one half is exact.
    rounded = positions.astype(np.float64) + (0.5 if align_corners else 0)
    return np.minimum(rounded.astype(np.intp), old - 1)


def resize_nearest_neighbor(
    images: Array, size: Array, *, align_corners: bool, half_pixel_centers: bool
) -> Array:
    batch, old_height, old_width, depth = images.shape
    height, width = size.tolist()
    result = allocate((batch, height, width, depth), images.dtype)
    if result.size == 0:
        return result
    rows = nearest(old_height, height, align_corners, half_pixel_centers)
    columns = nearest(old_width, width, align_corners, half_pixel_centers)
    # Picking columns is the slow step, so it gets the fewer rows. The default mode
    # would write through a buffer.
    if height > old_height:
        return images.take(columns, axis=2).take(rows, axis=1, out=result, mode="clip")
    return images.take(rows, axis=1).take(columns, axis=2, out=result, mode="clip")
