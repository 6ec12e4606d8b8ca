"""Small calls in which every pair of options occurs together, or even every triple."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product
from typing import Any, TypeAlias

from ..attr_types import value_key
from ..model.expressions import Expr
from .attempt import Choices, Key
from .attr_values import main_values
from .search import Found, Search
from .small import spreads

MAX_CALLS_FOR_TRIPLES = 200
_MAX_CALLS = 400
_MAX_OPTIONS_FOR_TRIPLES = 32
_MAX_FAILURES = 30

_Setting: TypeAlias = tuple[int, int]
"""An option and one of its values, each by its position."""
_Group: TypeAlias = tuple[_Setting, ...]


def options_in(search: Search) -> dict[Key, list[Any]]:
    """The values of each attr and optional input that has more than one."""
    options: dict[Key, list[Any]] = {
        ("attr", name): main_values(attr, search.options[name])
        for name, attr in search.signature.attrs.items()
    }
    for arg in search.signature.inputs:
        if arg.optional:
            options["present", arg.name] = [True, False]
    return {key: values for key, values in options.items() if len(values) > 1}


def possible_options(search: Search, valid: Sequence[Found]) -> dict[Key, list[Any]]:
    """As `options_in`, without the values that none of the `valid` calls has."""
    options = {}
    for key, values in options_in(search).items():
        seen = {value_key([f.choices[key]]) for f in valid if key in f.choices}
        if len(values := [v for v in values if value_key([v]) in seen]) > 1:
            options[key] = values
    return options


def combined_calls(
    search: Search, condition: Expr | None, valid: Sequence[Found]
) -> Iterator[Found]:
    """`valid` are the small calls that meet the condition."""
    options = possible_options(search, valid)
    if len(options) < 2:
        return
    search.renew_budget()
    keys, values = [*options], [*options.values()]
    counts = [*map(len, values)]
    guesses = {
        (at, index)
        for at, (kind, name) in enumerate(keys)
        for index, value in enumerate(values[at])
        if kind == "attr" and any(value is g for g in search.options[name].guesses)
    }
    plan = _Plan(counts, 3 if _affords_triples(counts) else 2, guesses)
    bases = [each for each in valid if has_elements(each)]
    runs = {name for each in bases for kind, name in each.choices if kind == "axes"}

    def find(settings: _Group, others: Choices) -> Found | None:
        goal = {keys[at]: values[at][index] for at, index in settings}
        goal |= spreads(search, "small") | others
        found = search.find(goal, bases, condition, tries=12)
        return found if found and has_elements(found) else None

    failures = 0
    for turn, (first, row) in enumerate(islice(plan.rows(), _MAX_CALLS)):
        # With no rows, or one, a wrong sum over them wouldn't show.
        ranks: Choices = {("rank", name): 1 + turn % 2 for name in sorted(runs)}
        if found := find(row, ranks) or find(row, {}):
            plan.cover(row)
        else:
            found = find(first, {})
            failures += 1
        if found:
            yield found
        if failures > _MAX_FAILURES:
            return


def has_elements(found: Found) -> bool:
    return all(array.size for array in found.call.arrays)


def _affords_triples(counts: Sequence[int]) -> bool:
    least = math.prod(sorted(counts)[-3:])
    if (
        not 3 <= len(counts) <= _MAX_OPTIONS_FOR_TRIPLES
        or least > MAX_CALLS_FOR_TRIPLES
    ):
        return False
    plan = _Plan(counts, 3, set())
    for count, (_, row) in enumerate(plan.rows()):
        plan.cover(row)
        if count == MAX_CALLS_FOR_TRIPLES:
            return False
    return True


class _Plan:
    """A greedy covering array: rows that hold every group of `strength` settings.

    The kernel may refuse a call with a guess, so the groups with none come first, in
    rows that have none.
    """

    def __init__(
        self, counts: Sequence[int], strength: int, guesses: set[_Setting]
    ) -> None:
        self._settings = [[(at, n) for n in range(k)] for at, k in enumerate(counts)]
        self._strength = strength
        self._guesses = guesses
        chosen = combinations(self._settings, strength)
        groups = (group for options in chosen for group in product(*options))
        self._groups = sorted(groups, key=lambda group: len(guesses & {*group}))
        self._missing = {*self._groups}

    def rows(self) -> Iterator[tuple[_Group, _Group]]:
        """Each group that is still missing, and a row that holds it and many others."""
        for group in self._groups:
            if group in self._missing:
                yield group, self._row_with(group)

    def cover(self, row: _Group) -> None:
        self._missing.difference_update(combinations(row, self._strength))

    def _row_with(self, group: _Group) -> _Group:
        row, taken = [*group], dict(group)
        shunned = self._guesses if self._guesses.isdisjoint(group) else set()

        def gain(setting: _Setting) -> tuple[bool, int]:
            rests = combinations(row, self._strength - 1)
            new = sum(tuple(sorted((*r, setting))) in self._missing for r in rests)
            return setting not in shunned, new

        for at, settings in enumerate(self._settings):
            if at not in taken:
                row.append(max(settings, key=gain))
        return tuple(sorted(row))
