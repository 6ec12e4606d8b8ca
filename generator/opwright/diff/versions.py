"""Pairs the ops of two libraries: those of each version, and the newest."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..config import Config
from ..diagnostics import Diagnostic
from ..resolve.library import resolve_library
from ..spec.source import Spec
from ..spec.versions import describe, versions_of
from .rules import change
from .side import Side

_MAX_NAMED = 10


class Library:
    """The old or the new library."""

    def __init__(self, specs: Sequence[Spec], config: Config) -> None:
        self.numbers = versions_of(specs)
        self.ops = [*map(Side, resolve_library(specs, config).all_ops)]

    def at(self, number: int | None) -> dict[str, Side]:
        """The ops of a version by name. None stands for the newest version."""
        if number is None and self.numbers:
            number = self.numbers[-1]
        ops = (op for op in self.ops if number is None or number in op.spec.versions)
        return {each.op.name: each for each in ops}


class Match(NamedTuple):
    """An op before and after, as the callers of some versions see it."""

    name: str
    old: Side | None
    new: Side | None
    callers: str
    """Which callers, in a library with versions."""
    is_avoidable: bool
    """Whether they can keep the old op, by importing the version that they had."""

    def judge(self, item: Diagnostic) -> Diagnostic:
        if self.callers:
            item = replace(item, message=f"{item.message} ({self.callers})")
        if self.is_avoidable and item.severity == "breaking":
            item = replace(item, severity="warning")
        return item


def match_ops(old: Library, new: Library) -> list[Match]:
    """By op name. A pair of specs that several versions share comes once."""
    shared = defaultdict(list)
    for number in old.numbers:
        for pair in _pairs(old, new, number) if number in new.numbers else ():
            shared[pair].append(number)
    matches = [
        Match(*pair, f"in {_listed(numbers)}", False)
        for pair, numbers in shared.items()
    ]
    is_avoidable = bool(old.numbers) and old.numbers[-1] in new.numbers
    callers = "for callers who name no version" if old.numbers or new.numbers else ""
    matches += [
        Match(*pair, callers, is_avoidable)
        for pair in _pairs(old, new, None)
        if pair not in shared
    ]
    return sorted(matches, key=lambda match: match.name)


def _pairs(
    old: Library, new: Library, number: int | None
) -> Iterator[tuple[str, Side | None, Side | None]]:
    before, after = old.at(number), new.at(number)
    for name in before | after:
        yield name, before.get(name), after.get(name)


def _listed(numbers: Sequence[int]) -> str:
    whole = range(numbers[0], numbers[-1] + 1)
    if len(whole) == len(numbers):
        return describe(whole)
    return f"versions {', '.join(map(str, numbers))}"


def compare_versions(old: Library, new: Library) -> Iterator[Diagnostic]:
    """The versions that only one of the libraries has."""
    for own, other, verb in ((old, new, "removed"), (new, old, "added")):
        for number in own.numbers:
            if number in other.numbers:
                continue
            stating = [
                (each.spec, key)
                for each in own.ops
                for key in ("since", "until")
                if getattr(each.op, key) == number
            ]
            message = f"the version was {verb}"
            if names := [*{spec.op.name: None for spec, _ in stating}]:
                more = len(names) - _MAX_NAMED
                message += f", with its changes to {', '.join(names[:_MAX_NAMED])}"
                if more > 0:
                    message += f" and {more:,} more"
            spec, key = stating[0] if stating else (own.ops[0].spec, "name")
            yield change(spec, [key], f"version-{verb}", message, f"v{number}")
