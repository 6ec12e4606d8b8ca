"""Plain dicts and lists that remember where each of their entries was written."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias, cast

from ..diagnostics import Position

Mark: TypeAlias = tuple[str, int, int, int | None]
"""A file, line and column; and for text that stands there as it is, its quote's width."""
Location: TypeAlias = Sequence[str | int]


class Map(dict[str, Any]):
    __slots__ = ("flow", "key_marks", "marks")

    def __init__(self, flow: bool = False) -> None:
        self.flow = flow
        """Whether it was written in braces."""
        self.key_marks: dict[str, Mark] = {}
        self.marks: dict[str, Mark] = {}

    def put(self, key: str, value: object, key_mark: Mark, mark: Mark) -> None:
        self[key] = value
        self.key_marks[key] = key_mark
        self.marks[key] = mark

    def take(self, key: str, source: "Map", value: object) -> None:
        """Set `key`, as written where `source` has it."""
        self.put(key, value, source.key_marks[key], source.marks[key])


class List(list[Any]):
    __slots__ = ("marks",)

    def __init__(self) -> None:
        self.marks: list[Mark] = []


def descend(data: Any, location: Location) -> tuple[list[str | int], Any]:
    """The part of `location` that exists in `data`, and the value there."""
    found: list[str | int] = []
    for step in location:
        in_map = isinstance(data, dict) and step in data
        in_list = isinstance(data, list) and isinstance(step, int) and step < len(data)
        if not (in_map or in_list):
            break
        found.append(step)
        data = data[step]
    return found, data


def texts_in(data: Map | List) -> Iterator[tuple[str, str]]:
    """Each text at any depth, after the file that it was written in."""
    for key in data if isinstance(data, Map) else range(len(data)):
        value, marks = cast(Any, data)[key], cast(Any, data.marks)
        if isinstance(value, str):
            yield marks[key][0], value
        elif isinstance(value, Map | List):
            yield from texts_in(value)


def locate(
    root: Map, file: str, location: Location, key: bool = False, offset: int = 0
) -> Position:
    """Where the value at `location` is, or its key; failing that, what holds it.

    `offset` counts characters into a text.
    """
    found, value = descend(root, location)
    if not found:
        return Position(file)
    _, parent = descend(root, found[:-1])
    at_key = key or len(found) < len(location) or isinstance(value, Map)
    marks: Any = (
        parent.key_marks if at_key and isinstance(parent, Map) else parent.marks
    )
    file, line, column, quote = marks[found[-1]]
    inside = offset + quote if offset and quote is not None and not at_key else 0
    return Position(file, line, column + inside)
