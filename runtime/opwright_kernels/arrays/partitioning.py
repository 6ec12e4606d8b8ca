"""Deals slices out to several tensors, and puts them together again."""

import numpy as np

from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import Shape, TensorInfo, compatible, format_shape, merge

from ..lists.items import zeros


def partition(data: Array, partitions: Array, *, num_partitions: int) -> list[Array]:
    ids = partitions.ravel()
    slices = data.reshape(len(ids), *data.shape[partitions.ndim :])
    ends = np.bincount(ids, minlength=num_partitions).cumsum()
    return np.split(slices[ids.argsort(kind="stable")], ends[:-1])


def partition_shapes(
    data: TensorInfo, partitions: TensorInfo, *, num_partitions: int
) -> list[Shape]:
    if data.shape is None or partitions.rank is None:
        return [None] * num_partitions
    return [(None, *data.shape[partitions.rank :])] * num_partitions


def stitch(indices: list[Array], data: list[Array]) -> Array:
    count = max(int(rows.max(initial=-1)) for rows in indices) + 1
    row = data[0].shape[indices[0].ndim :]
    merged = zeros(row, dtypes.name_of(data[0].dtype), count)
    for rows, slices in zip(indices, data, strict=True):
        merged[rows.ravel()] = slices.reshape(rows.size, *row)
    return merged


def stitch_shape(indices: list[TensorInfo], data: list[TensorInfo]) -> Shape:
    row: Shape = None
    for at, (rows, slices) in enumerate(zip(indices, data, strict=True)):
        if rows.shape is None or slices.shape is None:
            continue
        if not compatible(slices.shape[: rows.rank], rows.shape):
            raise InvalidArgumentError(
                f"the shape of data[{at}] must start with that of indices[{at}], "
                f"{format_shape(rows.shape)}, got {format_shape(slices.shape)}"
            )
        row = merge(row, slices.shape[rows.rank :], "the slices")
    return None if row is None else (None, *row)
