"""Matches shapes against a spec's patterns, such as `[..., N, 3, _]`."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from .errors import InvalidArgumentError
from .shapes import Shape, broadcast, format_shape

Pattern: TypeAlias = Sequence[int | str]

ANY_SIZE = "_"
LEADING_AXES = "..."


class PatternMatch:
    """The sizes that one call's inputs give to the names in their patterns."""

    def __init__(self, attrs: Mapping[str, object]) -> None:
        self._sizes = {
            name: (value, f"attr {name}")
            for name, value in attrs.items()
            if type(value) is int and value >= 0
        }
        self._leading: list[tuple[str, Shape]] = []

    def match(self, label: str, pattern: Pattern, shape: Shape) -> None:
        """Check an input's shape, and remember what it says of each name."""
        has_leading, fixed = _split(pattern)
        if shape is None:
            if has_leading:
                self._leading.append((label, None))
            return
        spare = len(shape) - len(fixed)
        if spare < 0 or (spare and not has_leading):
            raise _mismatch(label, pattern, shape)
        if has_leading:
            self._leading.append((label, shape[:spare]))
        for item, size in zip(fixed, shape[spare:], strict=True):
            if size is None or item == ANY_SIZE:
                continue
            if isinstance(item, int):
                if item != size:
                    raise _mismatch(label, pattern, shape)
                continue
            wanted, source = self._sizes.setdefault(item, (size, label))
            if wanted != size:
                where = f" with {item} = {wanted} (from {source})"
                raise _mismatch(label, pattern, shape, where)

    def shape_of(self, pattern: Pattern) -> Shape:
        """An output's shape. Its `...` is the inputs' leading axes, broadcast."""
        has_leading, fixed = _split(pattern)
        sizes = tuple(map(self._size_of, fixed))
        if not has_leading:
            return sizes
        if not self._leading:
            return None
        first, leading = self._leading[0]
        for label, axes in self._leading[1:]:
            leading = broadcast(leading, axes, f"{first} and {label}")
        return None if leading is None else leading + sizes

    def _size_of(self, item: int | str) -> int | None:
        if isinstance(item, int):
            return item
        return self._sizes[item][0] if item in self._sizes else None


def _split(pattern: Pattern) -> tuple[bool, Pattern]:
    has_leading = bool(pattern) and pattern[0] == LEADING_AXES
    return has_leading, pattern[has_leading:]


def _mismatch(
    label: str, pattern: Pattern, shape: Shape, where: str = ""
) -> InvalidArgumentError:
    return InvalidArgumentError(
        f"{label} must have shape {format_shape(pattern)}{where}, "
        f"got {format_shape(shape)}"
    )
