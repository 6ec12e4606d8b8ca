"""The values that are drawn for each attr."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import Any, NamedTuple

from ..attr_types import value_key
from ..errors import InvalidArgumentError
from ..model.attr import Attr
from .survey import Survey

_LARGEST = 10_000
"""Larger bounds aren't drawn: users don't come near them, and kernels get slow there."""
_LONGEST = 8
_LISTS = 10
_GUESSES: dict[str, Sequence[Any]] = {
    "int": (2, 1),
    "float": (0.25, 0.75),
    "number": (0.25, 2),
    "string": ("text",),
    "shape": ((2, 3), (3,), ()),
}


class Options(NamedTuple):
    usual: list[Any]
    """Values that the spec or an example mentions. The default is first."""
    guesses: list[Any]
    """Values that the spec allows but never mentions. The kernel may refuse them."""


def options_of(
    attr: Attr, survey: Survey, shown: Sequence[Any], rng: Random
) -> Options:
    """`shown` are the values that examples give it."""
    known = [*([] if attr.required else [attr.default]), *shown]
    if attr.item_type == "dtype" or attr.name in survey.signature.inferred:
        known = [value for value in known if value is not None]
    stated, guesses = _items(attr, survey)
    if attr.is_list:
        is_ruled = attr.choices or attr.axis_of or attr.name in survey.mentioned
        lists = list(_lists(attr, stated or guesses, known, rng))
        is_tried = survey.has_shape_function or attr.length or not known
        if is_ruled or attr.item_type in ("dtype", "bool"):
            stated, guesses = lists, []
        else:
            stated, guesses = [], lists if is_tried else []
    elif attr.type == "dtype":
        known = [name for name in known if name in stated or name in shown]
    elif attr.type in ("int", "string") and known and not survey.has_shape_function:
        # It may be one of a few codes, so only the next number is worth a try.
        guesses = [n + 1 for n in known[:1] if type(n) is int] if guesses else []
    usual = _valid(attr, [*known, *stated], [])
    return Options(usual, _valid(attr, guesses, usual))


def main_values(attr: Attr, options: Options) -> list[Any]:
    """Those to combine with other options: all choices, or the default and one more."""
    usual, guesses = options
    if not attr.is_list and (attr.choices or attr.type in ("dtype", "bool")):
        return usual
    first, others = [*usual, *guesses][:1], [*usual, *guesses][1:]
    if attr.type in ("float", "number"):  # one at a bound may make all results 0
        others.sort(key=lambda value: value not in _GUESSES["float"])
    return first + others[:1]


def _items(attr: Attr, survey: Survey) -> tuple[Sequence[Any], Sequence[Any]]:
    """The values, or a list's items, that the spec states; and guesses."""
    kind, is_mentioned = attr.item_type, attr.name in survey.mentioned
    if kind == "dtype":
        names = survey.dtypes_of(attr)
        is_open = attr.choices is None and attr.kernel_dtypes is None
        return (names[:1], names[1:]) if is_open else (names, [])
    if attr.choices is not None or kind == "bool":
        return attr.choices or (False, True), []
    if attr.axis_of is not None:
        return (0, -1, 1, 2, -2), []
    if survey.is_count(attr):
        return [n for n in (2, 1, 3, *_edges(attr), 0) if 0 <= n <= 4 * _LONGEST], []
    edges = [] if attr.is_list else [*_edges(attr)]
    if kind == "string" and is_mentioned:
        return survey.texts, _GUESSES[kind]
    if kind in ("int", "float", "number") and is_mentioned:
        near = [n + step for n in survey.numbers for step in (0, 1, -1)]
        small = (2, 1, 3, 0, -1) if kind == "int" else (0.25, 0.75, 0, 1.5)
        return [*edges, *small, *near[: 3 * _LONGEST]], []
    if edges:
        return [*edges, *_GUESSES[kind]], []
    return [], _GUESSES.get(kind, ())


def _edges(attr: Attr) -> Iterator[Any]:
    """Each bound, or what lies just inside it, and values further in."""
    bounds = [(key, n) for key, n in attr.bounds.given() if abs(n) <= _LARGEST]
    for key, bound in bounds:
        way = 1 if key.endswith("minimum") else -1
        if attr.type == "int":
            yield from (math.floor(bound) + way * step for step in range(3))
        else:
            yield bound + way * key.startswith("exclusive") * max(1, abs(bound)) / 1024
            yield bound + way * 1.5
    if len(bounds) == 2 and attr.type != "int":
        yield (bounds[0][1] + bounds[1][1]) / 2


def _lists(
    attr: Attr, items: Sequence[Any], known: Sequence[Any], rng: Random
) -> Iterator[tuple[Any, ...]]:
    if not items:
        return
    least = int(attr.minimum or 0)
    lengths = [n for n in (2, 1, 3, 0, 4, least) if not attr.wanted_length(n)]
    for turn in range(_LISTS):
        item = items[turn % len(items)]
        if turn % 2 and (base := list(rng.choice([*known, ()]) or ())):
            base[rng.randrange(len(base))] = item
            yield tuple(base)
        elif (length := attr.length or rng.choice(lengths or [0])) <= 4 * _LONGEST:
            yield (item, *(rng.choice(items[:3]) for _ in range(length)))[:length]


def _valid(attr: Attr, values: Iterable[Any], seen: Sequence[Any]) -> list[Any]:
    found = {value_key(value): value for value in seen}
    for value in values:
        with suppress(InvalidArgumentError):
            stored = attr.check(value)
            found.setdefault(value_key(stored), stored)
    return [*found.values()][len(seen) :]
