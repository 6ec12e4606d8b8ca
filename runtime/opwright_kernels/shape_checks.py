"""Checks of ranks, axes and index inputs that shape functions share.

`name` is always the argument's name as a caller knows it, for the error message.
"""

from collections.abc import Iterable

from opwright_runtime.arrays.sizes import MAX_RANK
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import (
    Dims,
    Shape,
    TensorInfo,
    compatible,
    format_shape,
)


def require_rank(
    tensor: TensorInfo,
    name: str,
    *,
    at_least: int = 0,
    at_most: int | None = None,
) -> None:
    """Refuses a tensor whose rank is known to lie outside the bounds."""
    rank = tensor.rank
    if rank is None or (rank >= at_least and (at_most is None or rank <= at_most)):
        return
    if at_most is None:
        wanted = f"{at_least} or more"
    elif at_most == at_least:
        wanted = str(at_most)
    else:
        wanted = f"{at_least} {'or' if at_most == at_least + 1 else 'to'} {at_most}"
    raise InvalidArgumentError(
        f"{name} must have rank {wanted}, got shape {format_shape(tensor.shape)}"
    )


def require_shape(tensor: TensorInfo, name: str, wanted: Shape, whose: str) -> None:
    """Refuses a tensor that can't have the shape of a forward op's result."""
    if not compatible(tensor.shape, wanted):
        raise InvalidArgumentError(
            f"{name} must have {whose} shape {format_shape(wanted)}, "
            f"got {format_shape(tensor.shape)}"
        )


def dims_of(tensor: TensorInfo, name: str, rank: int) -> Dims:
    """The sizes of a tensor that must have exactly this rank."""
    require_rank(tensor, name, at_least=rank, at_most=rank)
    return (None,) * rank if tensor.shape is None else tensor.shape


def unknown_dims(rank: int | None) -> Shape:
    """The shape of which at most the rank is known."""
    if rank is not None and rank > MAX_RANK:
        raise InvalidArgumentError(
            f"the result must have rank {MAX_RANK} or less, got {rank}"
        )
    return None if rank is None else (None,) * rank


def element_count(shape: Iterable[int | None] | None) -> int | None:
    """How many values a shape holds. One size of 0 settles it, whatever the others."""
    if shape is None:
        return None
    count: int | None = 1
    for size in shape:
        if size == 0:
            return 0
        count = None if count is None or size is None else count * size
    return count


def normalize_axis(axis: int, rank: int, name: str) -> int:
    """The axis counted from the front, where a negative one counts from the back."""
    if not -rank <= axis < rank:
        raise InvalidArgumentError(f"{name} must be in [{-rank}, {rank}), got {axis}")
    return axis % rank


def constant_ints(tensor: TensorInfo) -> tuple[int, ...] | None:
    """An integer tensor's values in row-major order, if they are known."""
    value = tensor.value
    return None if value is None else tuple(value.ravel().tolist())


def constant_int(tensor: TensorInfo, name: str, *, max_rank: int = 0) -> int | None:
    """The value of a scalar, if known. Up to `max_rank` axes of size 1 may wrap it."""
    shape = tensor.shape or ()
    if len(shape) > max_rank or any(size not in (1, None) for size in shape):
        wanted = "hold one value" if max_rank else "be a scalar"
        raise InvalidArgumentError(
            f"{name} must {wanted}, got shape {format_shape(shape)}"
        )
    values = constant_ints(tensor)
    return None if values is None else values[0]


def constant_sizes(tensor: TensorInfo, name: str) -> Shape:
    """The shape that a vector of sizes spells out, as far as it is known."""
    unknown = unknown_dims(element_count(tensor.shape))
    sizes = constant_ints(tensor)
    if sizes is None:
        return unknown
    if any(size < 0 for size in sizes):
        raise InvalidArgumentError(f"{name} must not be negative, got {list(sizes)}")
    return sizes


def shaped_by(sizes: TensorInfo, name: str) -> TensorInfo:
    """Stands for the forward op's input, of which a gradient op gets only the sizes."""
    return TensorInfo(None, constant_sizes(sizes, name))
