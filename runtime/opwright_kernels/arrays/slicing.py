"""Kernels that cut a box out of a tensor."""

from typing import Any

import numpy as np

from opwright_runtime.arrays.dtypes import Array

from .filling import zeros
from .slicing_shapes import Entry, Masks


def slice_box(input: Array, begin: Array, size: Array) -> Array:
    box: list[Any] = [
        slice(start, None if length == -1 else start + length)
        for start, length in zip(begin.tolist(), size.tolist(), strict=True)
    ]
    return np.asarray(input[(*box, ...)])


def strided_slice(
    input: Array,
    begin: Array,
    end: Array,
    strides: Array,
    *,
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    shrink_axis_mask: int,
) -> Array:
    masks = Masks(begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)
    index: list[Any] = []
    bounds = zip(begin.tolist(), end.tolist(), strides.tolist(), strict=True)
    for position, (start, stop, step) in enumerate(bounds):
        match masks.entry(position):
            case Entry.ELLIPSIS:
                index.append(...)
            case Entry.NEW_AXIS:
                index.append(None)
            case Entry.INDEX:
                index.append(start)
            case Entry.RANGE:
                index.append(masks.range(position, start, stop, step))
    if ... not in index:
        index.append(...)  # keeps a single element an array
    return np.asarray(input[tuple(index)])


def strided_slice_grad(
    shape: Array, begin: Array, end: Array, strides: Array, dy: Array, **masks: int
) -> Array:
    result = zeros(shape.tolist(), dy.dtype)
    strided_slice(result, begin, end, strides, **masks)[...] = dy
    return result
