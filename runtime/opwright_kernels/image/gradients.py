"""The gradients of the resizes, one axis at a time."""

import numpy as np

from opwright_runtime.arrays.dtypes import Array

from ..cpu.summation import sum_by_id
from .resize_bilinear import neighbours
from .resize_nearest import nearest


def resize_bilinear_grad(grads: Array, original_image: Array, **attrs: bool) -> Array:
    for axis in (1, 2):
        old, slices = original_image.shape[axis], grads.swapaxes(0, axis)
        before, after, fraction = neighbours(old, len(slices), **attrs)
        share = fraction.reshape(-1, 1, 1, 1)
        sums = sum_by_id(slices * (1 - share), before, old)
        sums += sum_by_id(slices * share, after, old)
        grads = sums.swapaxes(0, axis)
    return np.ascontiguousarray(grads, original_image.dtype)


def resize_nearest_neighbor_grad(grads: Array, size: Array, **attrs: bool) -> Array:
    sums = grads
    for axis, old in enumerate(size.tolist(), 1):
        slices = sums.swapaxes(0, axis)
        sums = sum_by_id(slices, nearest(old, len(slices), **attrs), old)
        sums = sums.swapaxes(0, axis)
    return np.ascontiguousarray(sums, grads.dtype)
