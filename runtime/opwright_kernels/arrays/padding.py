"""Kernels that add a border around a tensor."""

from collections.abc import Sequence

import numpy as np

from opwright_runtime.arrays.dtypes import Array

from ..cpu.widening import in_float32
from .filling import zeros


def pad(input: Array, paddings: Array, constant_values: Array | None = None) -> Array:
    return padded(input, paddings.tolist(), constant_values)


def padded(
    array: Array, pairs: Sequence[Sequence[int]], value: Array | None = None
) -> Array:
    """`array` inside a border of `value`, or of zeros. np.pad takes only numbers."""
    if not any(map(any, pairs)):
        return array
    sides = list(zip(array.shape, pairs, strict=True))
    shape = [before + size + after for size, (before, after) in sides]
    result = zeros(shape, array.dtype) if value is None else np.full(shape, value)
    result[tuple(slice(before, before + size) for size, (before, _) in sides)] = array
    return result


def mirror_pad(input: Array, paddings: Array, *, mode: str) -> Array:
    if not paddings.any():
        return input
    pairs = paddings.astype(np.int64)
    return np.pad(input, pairs, "reflect" if mode == "REFLECT" else "symmetric")


@in_float32
def mirror_pad_grad(input: Array, paddings: Array, *, mode: str) -> Array:
    edge = int(mode == "REFLECT")
    for axis, (before, after) in enumerate(paddings.tolist()):
        if before or after:
            slices = input.swapaxes(0, axis)
            stop = len(slices) - after
            inner = slices[before:stop].copy("K")
            inner[edge : edge + before] += slices[:before][::-1]
            inner[::-1][edge : edge + after] += slices[stop:]
            input = inner.swapaxes(0, axis)
    return input
