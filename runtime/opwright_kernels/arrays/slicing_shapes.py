"""The shape of a strided slice."""

from enum import Enum, auto
from typing import NamedTuple

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.model.linking import traceable
from opwright_runtime.shapes import Shape, TensorInfo, format_shape

from ..shape_checks import constant_ints, require_shape, shaped_by, unknown_dims


class Entry(Enum):
    """What one position of a strided slice stands for, as in `x[..., None, 1, 2:3]`."""

    ELLIPSIS = auto()
    NEW_AXIS = auto()
    INDEX = auto()
    RANGE = auto()


class Masks(NamedTuple):
    """A strided slice's attrs. Bit i of each speaks of position i."""

    begin_mask: int
    end_mask: int
    ellipsis_mask: int
    new_axis_mask: int
    shrink_axis_mask: int

    def entry(self, position: int) -> Entry:
        if self.ellipsis_mask >> position & 1:
            return Entry.ELLIPSIS
        if self.new_axis_mask >> position & 1:
            return Entry.NEW_AXIS
        return Entry.INDEX if self.shrink_axis_mask >> position & 1 else Entry.RANGE

    def range(
        self, position: int, begin: int | None, end: int | None, stride: int | None
    ) -> slice:
        return slice(
            None if self.begin_mask >> position & 1 else begin,
            None if self.end_mask >> position & 1 else end,
            stride,
        )


@traceable
def strided_slice(
    input: TensorInfo,
    begin: TensorInfo,
    end: TensorInfo,
    strides: TensorInfo,
    *,
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    shrink_axis_mask: int,
) -> Shape:
    masks = Masks(begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)
    if ellipsis_mask & (ellipsis_mask - 1):
        raise InvalidArgumentError(
            f"ellipsis_mask must have at most one bit set, got {ellipsis_mask}"
        )
    if input.shape is None:
        return None
    lengths = (tensor.shape[0] for tensor in (begin, end, strides) if tensor.shape)
    count = next((length for length in lengths if length is not None), None)
    if count is None:
        return None if new_axis_mask or shrink_axis_mask else unknown_dims(input.rank)
    entries = [masks.entry(position) for position in range(count)]
    indexed = entries.count(Entry.INDEX) + entries.count(Entry.RANGE)
    if indexed > len(input.shape):
        raise InvalidArgumentError(
            f"input must have rank {indexed} or more for this slice, "
            f"got shape {format_shape(input.shape)}"
        )
    starts, stops, steps = (_entries(t, count) for t in (begin, end, strides))
    sizes = iter(input.shape)
    result: list[int | None] = []
    for at, entry in enumerate(entries):
        if entry is Entry.ELLIPSIS:
            result += [next(sizes) for _ in range(len(input.shape) - indexed)]
        elif entry is Entry.NEW_AXIS:
            result.append(1)
        elif entry is Entry.INDEX:
            _check_index(at, next(sizes), starts[at], steps[at])
        else:
            result.append(
                _range_length(masks, at, next(sizes), starts[at], stops[at], steps[at])
            )
    return (*result, *sizes)


@traceable
def strided_slice_grad(
    shape: TensorInfo,
    begin: TensorInfo,
    end: TensorInfo,
    strides: TensorInfo,
    dy: TensorInfo,
    **masks: int,
) -> None:
    wanted = strided_slice(shaped_by(shape, "shape"), begin, end, strides, **masks)
    require_shape(dy, "dy", wanted, "the slice's")


def _check_index(
    position: int, size: int | None, index: int | None, stride: int | None
) -> None:
    if stride is not None and stride <= 0:
        raise InvalidArgumentError(
            f"strides[{position}] must be positive where shrink_axis_mask is set, "
            f"got {stride}"
        )
    if size is not None and index is not None and not -size <= index < size:
        raise InvalidArgumentError(
            f"begin[{position}] must be in [{-size}, {size}), got {index}"
        )


def _range_length(
    masks: Masks,
    position: int,
    size: int | None,
    begin: int | None,
    end: int | None,
    stride: int | None,
) -> int | None:
    if stride == 0:
        raise InvalidArgumentError(f"strides[{position}] must not be 0")
    begin_known = begin is not None or masks.begin_mask >> position & 1
    end_known = end is not None or masks.end_mask >> position & 1
    if size is None or stride is None or not (begin_known and end_known):
        return None
    # Plain arithmetic, since `range` would fix a size that is one of PyTorch's symbols.
    wanted = masks.range(position, begin, end, stride)
    first, last = (0, size) if stride > 0 else (size - 1, -1)
    start = first if wanted.start is None else _clipped(wanted.start, size, stride)
    stop = last if wanted.stop is None else _clipped(wanted.stop, size, stride)
    distance = stop - start if stride > 0 else start - stop
    return (distance + abs(stride) - 1) // abs(stride) if distance > 0 else 0


def _clipped(index: int, size: int, stride: int) -> int:
    """One end of a slice, counted from the front and kept to the axis."""
    lowest = 0 if stride > 0 else -1
    return max(index + size, lowest) if index < 0 else min(index, size + lowest)


def _entries(vector: TensorInfo, count: int) -> tuple[int | None, ...]:
    return constant_ints(vector) or (None,) * count
