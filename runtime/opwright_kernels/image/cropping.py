"""Crops of boxes, resampled to one size."""

import numpy as np

from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import InvalidArgumentError, OutOfRangeError


def crop_and_resize(
    image: Array,
    boxes: Array,
    box_ind: Array,
    crop_size: Array,
    *,
    method: str,
    extrapolation_value: float,
) -> Array:
    if ((box_ind < 0) | (box_ind >= len(image))).any():
        raise OutOfRangeError(f"each of box_ind must be from 0 to {len(image) - 1}")
    if not np.isfinite(boxes).all():
        raise InvalidArgumentError("boxes must be finite")
    height, width = crop_size.tolist()
    crops = np.empty((len(boxes), height, width, image.shape[3]), np.float32)
    read = _nearest if method == "nearest" else _bilinear
    for crop, box, index in zip(crops, boxes, box_ind, strict=True):
        rows, rows_inside = _positions(box[0], box[2], image.shape[1], height)
        columns, columns_inside = _positions(box[1], box[3], image.shape[2], width)
        crop[...] = read(image[index], rows, columns)
        crop[~rows_inside] = crop[:, ~columns_inside] = extrapolation_value
    return crops


def _positions(start: Array, end: Array, size: int, count: int) -> tuple[Array, Array]:
    """Where a crop is read along one axis, or 0 outside the image; and which is inside."""
    last = np.float32(size - 1)
    if count > 1:
        step = (end - start) * last / np.float32(count - 1)
        positions = start * last + np.arange(count, dtype=np.float32) * step
    else:
        positions = np.array([0.5 * float(start + end) * (size - 1)], np.float32)
    inside = (positions >= 0) & (positions <= last)
    return np.where(inside, positions, 0), inside


def _pixels(image: Array, rows: Array, columns: Array) -> Array:
    return image[rows.astype(np.intp)[:, None], columns.astype(np.intp)].astype("f4")


def _nearest(image: Array, rows: Array, columns: Array) -> Array:
    return _pixels(image, rows.astype(float) + 0.5, columns.astype(float) + 0.5)


def _bilinear(image: Array, rows: Array, columns: Array) -> Array:
    def along(row_numbers: Array) -> Array:
        left = _pixels(image, row_numbers, np.floor(columns))
        right = _pixels(image, row_numbers, np.ceil(columns))
        result: Array = left + (right - left) * (columns % 1)[:, None]
        return result

    top, bottom = along(np.floor(rows)), along(np.ceil(rows))
    result: Array = top + (bottom - top) * (rows % 1)[:, None, None]
    return result
