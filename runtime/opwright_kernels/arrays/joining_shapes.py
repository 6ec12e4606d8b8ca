"""Shapes of the ops that join tensors, or cut one into pieces of given lengths."""

from collections.abc import Sequence

from opwright_runtime.arrays.sizes import MAX_RANK
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.model.linking import traceable
from opwright_runtime.shapes import (
    Dims,
    Shape,
    TensorInfo,
    compatible,
    format_shape,
    merge,
)

from ..shape_checks import (
    constant_int,
    constant_ints,
    dims_of,
    normalize_axis,
    require_rank,
    unknown_dims,
)


@traceable
def concat(values: list[TensorInfo], axis: TensorInfo) -> Shape:
    position = constant_int(axis, "axis", max_rank=1)
    for index, value in enumerate(values):
        require_rank(value, f"values[{index}]", at_least=1)
    rank = next((value.rank for value in values if value.rank is not None), None)
    if rank is None:
        return None
    shapes = [dims_of(value, f"values[{i}]", rank) for i, value in enumerate(values)]
    if position is None:
        return unknown_dims(rank)
    position = normalize_axis(position, rank, "axis")
    common: Shape = None
    for index, dims in enumerate(shapes):
        others = _replaced(dims, position, None)
        if not compatible(common, others):
            raise InvalidArgumentError(
                f"values[{index}] must have shape {format_shape(common)} to be joined "
                f"along axis {position}, got {format_shape(dims)}"
            )
        common = merge(common, others, "values")
    lengths = [dims[position] for dims in shapes]
    total = None if None in lengths else sum(filter(None, lengths))
    return common and _replaced(common, position, total)


@traceable
def split_v(
    value: TensorInfo, size_splits: TensorInfo, axis: TensorInfo, *, num_split: int
) -> list[Shape]:
    position = _split_axis(value, constant_int(axis, "axis", max_rank=MAX_RANK))
    if value.shape is None or position is None:
        return _unknown_pieces(value, num_split)
    sizes = constant_ints(size_splits)
    lengths: Dims = (None,) * num_split
    if sizes is not None:
        lengths = _piece_lengths(sizes, value.shape[position])
    return [_replaced(value.shape, position, length) for length in lengths]


def _split_axis(value: TensorInfo, axis: int | None) -> int | None:
    require_rank(value, "value", at_least=1)
    if value.rank is None or axis is None:
        return None
    return normalize_axis(axis, value.rank, "axis")


def _unknown_pieces(value: TensorInfo, count: int) -> list[Shape]:
    return [value.shape] if count == 1 else [unknown_dims(value.rank)] * count


def _piece_lengths(sizes: Sequence[int], total: int | None) -> Dims:
    if sizes.count(-1) > 1 or any(size < -1 for size in sizes):
        raise InvalidArgumentError(
            "size_splits must hold sizes of 0 or more and at most one -1, "
            f"got {list(sizes)}"
        )
    rest = None
    if total is not None:
        rest = total - sum(size for size in sizes if size > 0)
        # TensorFlow takes a -1 only beside other sizes.
        fills = -1 in sizes and len(sizes) > 1
        if rest < 0 if fills else sum(sizes) != total:
            raise InvalidArgumentError(
                f"size_splits must add up to {total}, the size of the axis, "
                f"got {list(sizes)}"
            )
    return tuple(rest if size == -1 else size for size in sizes)


def _replaced(dims: Dims, axis: int, size: int | None) -> Dims:
    return (*dims[:axis], size, *dims[axis + 1 :])
