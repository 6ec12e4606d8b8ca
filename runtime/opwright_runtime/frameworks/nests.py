"""Walks the nested lists in which inputs, attrs and results travel."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

Places = tuple[tuple[int, int | None], ...]
"""For each tensor, the index of its input or output, and its position in a list."""


def leaves(nest: Any) -> Iterator[Any]:
    if isinstance(nest, list | tuple):
        for item in nest:
            yield from leaves(item)
    else:
        yield nest


def replaced(nest: Any, kind: Any, replace: Callable[[Any], Any]) -> Any:
    """A copy in which `replace` has changed each instance of `kind`."""
    if isinstance(nest, kind):
        return replace(nest)
    if isinstance(nest, list | tuple):
        items = [replaced(item, kind, replace) for item in nest]
        return items if isinstance(nest, list) else tuple(items)
    return nest


def take_tensors(
    entries: Sequence[Any], kind: Any
) -> tuple[list[Any], list[Any], Places]:
    """The instances of `kind`, the entries with None for each, and where they were."""
    tensors, rest = [], [*entries]
    places: list[tuple[int, int | None]] = []
    for index, entry in enumerate(entries):
        if isinstance(entry, kind):
            tensors.append(entry)
            places.append((index, None))
            rest[index] = None
        elif type(entry) is list:
            inner, rest[index], positions = take_tensors(entry, kind)
            tensors += inner
            places += [(index, at) for at, _ in positions]
    return tensors, rest, tuple(places)


def put_tensors(
    rest: Sequence[Any], places: Places, tensors: Sequence[Any]
) -> list[Any]:
    """Undoes `take_tensors`. There may be more tensors than places."""
    entries = [[*entry] if type(entry) is list else entry for entry in rest]
    for (index, at), tensor in zip(places, tensors, strict=False):
        if at is None:
            entries[index] = tensor
        else:
            entries[index][at] = tensor
    return entries


def as_result(entries: Sequence[Any]) -> Any:
    """As a kernel returns its outputs: a tuple of several, one alone, or None."""
    return tuple(entries) if len(entries) > 1 else entries[0] if entries else None


def as_entries(result: Any, count: int) -> list[Any]:
    """Undoes `as_result`."""
    return [*result] if count > 1 else [result] * count
