"""Where the windows of a convolution or a pool lie, in any layout and padding."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from opwright_runtime.errors import InvalidArgumentError, OpError, UnimplementedError

_Item = TypeVar("_Item")

MAX_INT32 = 2**31 - 1  # TensorFlow's limit; it also keeps positions within 64 bits

Pads = tuple[tuple[int, int], tuple[int, int]]
"""(top, bottom), (left, right)."""


class Reach(NamedTuple):
    """The windows in which a tap lies within the input, and where it lies in them."""

    tap: int
    windows: slice
    positions: slice


class Windows(NamedTuple):
    """Along one axis, tap k of window i lies at `first + i * stride + k * dilation`."""

    number: int
    taps: int
    stride: int
    dilation: int
    first: int

    def reaches(self, size: int) -> Iterator[Reach]:
        """One for each tap that any window has within an input of this size."""
        last = self.first + (self.number - 1) * self.stride
        lowest = max(-(last // self.dilation), 0)
        highest = min((size - 1 - self.first) // self.dilation, self.taps - 1)
        for tap in range(lowest, highest + 1):
            at = self.first + tap * self.dilation
            start = max(-(at // self.stride), 0)
            stop = min((size - 1 - at) // self.stride + 1, self.number)
            if start < stop:
                ends = at + start * self.stride, at + (stop - 1) * self.stride + 1
                yield Reach(tap, slice(start, stop), slice(*ends, self.stride))


class Sliding(NamedTuple):
    """How windows move along one axis, whatever its size."""

    axis_name: str
    stride: int
    dilation: int
    pads: tuple[int, int] | None
    """None for SAME, whose pads depend on the size."""

    def place(self, size: int, taps: int) -> Windows:
        extent = (taps - 1) * self.dilation + 1
        if self.pads is None:
            number = -(-size // self.stride)
            before = max((number - 1) * self.stride + extent - size, 0) // 2
        else:
            before = self.pads[0]
            padded = size + sum(self.pads)
            # TensorFlow divides toward zero, so a slight excess gives an empty result.
            room = padded - extent + self.stride
            if room <= -self.stride:
                raise InvalidArgumentError(
                    f"the window's {self.axis_name} must fit in the input's, "
                    f"got {extent} and {padded} with padding"
                )
            number = max(room, 0) // self.stride
        return Windows(number, taps, self.stride, self.dilation, -before)

    def output_size(self, size: int | None, taps: int | None) -> int | None:
        if size is None or (taps is None and self.pads is not None):
            return None
        return self.place(size, 1 if taps is None else taps).number


def to_nhwc(items: Sequence[_Item], data_format: str) -> tuple[_Item, ...]:
    """Four items, one per axis, as batch, height, width and channels."""
    return tuple(items if data_format == "NHWC" else (items[0], *items[2:4], items[1]))


def from_nhwc(items: Sequence[_Item], data_format: str) -> tuple[_Item, ...]:
    return tuple(items if data_format == "NHWC" else (items[0], items[3], *items[1:3]))


def per_axis(values: Sequence[int], name: str, data_format: str) -> tuple[int, ...]:
    """An attr that holds a positive number for each axis, in NHWC order."""
    if len(values) != 4:
        raise InvalidArgumentError(f"{name} must have 4 entries, got {list(values)}")
    if min(values) < 1 or max(values) > MAX_INT32:
        raise InvalidArgumentError(
            f"{name} must be from 1 to {MAX_INT32}, got {list(values)}"
        )
    return to_nhwc(values, data_format)


def spatial(
    values: Sequence[int],
    name: str,
    data_format: str,
    error: type[OpError] = UnimplementedError,
) -> tuple[int, int]:
    """The height and width entries of an attr whose other two must be 1."""
    batch, height, width, channels = per_axis(values, name, data_format)
    if batch != 1 or channels != 1:
        raise error(
            f"{name} must be 1 for the batch and the channels of {data_format}, "
            f"got {list(values)}"
        )
    return height, width


def read_pads(padding: str, explicit: Sequence[int], data_format: str) -> Pads | None:
    """The pads that the attrs ask for, or None for SAME."""
    if padding != "EXPLICIT":
        if explicit:
            raise InvalidArgumentError(
                f"explicit_paddings must be empty when padding is {padding}, "
                f"got {list(explicit)}"
            )
        return None if padding == "SAME" else ((0, 0), (0, 0))
    if len(explicit) != 8 or min(explicit) < 0 or max(explicit) > MAX_INT32:
        raise InvalidArgumentError(
            f"explicit_paddings must have 8 entries from 0 to {MAX_INT32}, "
            f"got {list(explicit)}"
        )
    pairs = list(zip(explicit[::2], explicit[1::2], strict=True))
    batch, height, width, channels = to_nhwc(pairs, data_format)
    if any(batch) or any(channels):
        raise InvalidArgumentError(
            "explicit_paddings must be 0 for the batch and the channels "
            f"of {data_format}, got {list(explicit)}"
        )
    return height, width


def slidings(
    strides: Sequence[int], dilations: Sequence[int], pads: Pads | None
) -> tuple[Sliding, Sliding]:
    """Down and across, from pairs of height and width."""
    down, across = pads or (None, None)
    return (
        Sliding("height", strides[0], dilations[0], down),
        Sliding("width", strides[1], dilations[1], across),
    )
