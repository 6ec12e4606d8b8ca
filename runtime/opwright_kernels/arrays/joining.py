"""Kernels that join tensors or take one apart."""

import numpy as np

from opwright_runtime.arrays.dtypes import Array


def concat(values: list[Array], axis: Array) -> Array:
    joined: Array = np.concatenate(values, axis.item())
    return joined


def pack(values: list[Array], *, axis: int) -> Array:
    return np.stack(values, axis)


def unpack(value: Array, *, num: int, axis: int) -> list[Array]:
    rows = np.moveaxis(value, axis, 0)
    return [rows[index, ...] for index in range(num)]


def split(axis: Array, value: Array, *, num_split: int) -> list[Array]:
    before = (slice(None),) * (axis.item() % value.ndim)
    size = value.shape[len(before)] // num_split
    return [value[*before, n * size : (n + 1) * size] for n in range(num_split)]


def split_v(
    value: Array, size_splits: Array, axis: Array, *, num_split: int
) -> list[Array]:
    sizes = size_splits.astype(np.int64)
    sizes[sizes == -1] = value.shape[axis.item()] - sizes[sizes > 0].sum()
    return np.split(value, sizes[:-1].cumsum(), axis.item())


def concat_offset(concat_dim: Array, shape: list[Array]) -> list[Array]:
    sizes = np.stack(shape)
    offsets, axis = np.zeros_like(sizes), concat_dim.item()
    offsets[1:, axis] = sizes[:-1, axis].cumsum()
    return [offset.copy() for offset in offsets]
