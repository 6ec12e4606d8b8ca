"""The order of a function's parameters, and which of them have a default."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...resolve.view import ArgView, AttrView, OpView


class Parameter(NamedTuple):
    entry: ArgView | AttrView
    by_position: bool
    has_default: bool


def parameters_of(op: OpView) -> list[Parameter]:
    """The inputs and attrs. None has a default before a required positional one."""
    entries: list[ArgView | AttrView] = [*op.inputs, *op.attrs]
    first = {entry.name: entry for entry in reversed(entries)}
    leading = [first[name] for name in op.positional]
    placed = {*map(id, leading)}
    required = [at for at, entry in enumerate(leading) if not _is_optional(entry)]
    last = max(required, default=-1)
    return [Parameter(entry, True, at > last) for at, entry in enumerate(leading)] + [
        Parameter(entry, False, _is_optional(entry))
        for entry in entries
        if id(entry) not in placed
    ]


def declarations(op: OpView, declare: Callable[[Parameter], str]) -> Iterator[str]:
    """Each parameter as `declare` writes it, with a `*` before the keywords."""
    parameters = parameters_of(op)
    yield from (declare(each) for each in parameters if each.by_position)
    yield "*"
    yield from (declare(each) for each in parameters if not each.by_position)


def _is_optional(entry: ArgView | AttrView) -> bool:
    return entry.optional if isinstance(entry, ArgView) else not entry.required
