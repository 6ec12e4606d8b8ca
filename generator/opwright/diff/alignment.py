"""Finds which items of two versions' shapes stand over the same axes."""

from collections.abc import Iterator
from typing import TypeAlias

from opwright_runtime.model.declarations import (
    Cases,
    Pattern,
    ShapeRule,
    patterns_in,
    run_name,
)

Item: TypeAlias = int | str


def align(
    rule: ShapeRule | None, other: ShapeRule | None
) -> Iterator[tuple[Item, Item | None]]:
    """Each item of the rule's patterns, with the other's item there, if it has one.

    Cases that the other's lack are left out, as none of its calls gets there.
    """
    if (
        isinstance(rule, Cases)
        and isinstance(other, Cases)
        and {*rule.cases} & {*other.cases}
    ):
        for key, case in rule.cases.items():
            if key in other.cases:
                yield from align(case, other.cases[key])
        return
    for pattern in patterns_in(rule):
        for counterpart in [*patterns_in(other)] or [()]:
            yield from _align_patterns(pattern, counterpart)


def position(pattern: Pattern, index: int) -> int | None:
    """The axis under an item: from the back where that is fixed, else from the front."""
    if not any(map(_is_run, pattern[index:])):
        return index - len(pattern)
    return None if any(map(_is_run, pattern[: index + 1])) else index


def item_at(pattern: Pattern, axis: int) -> Item | None:
    passed = pattern[: axis + 1] if axis >= 0 else pattern[axis:]
    is_fixed = -len(pattern) <= axis < len(pattern) and not any(map(_is_run, passed))
    return pattern[axis] if is_fixed else None


def _align_patterns(own: Pattern, other: Pattern) -> Iterator[tuple[Item, Item | None]]:
    if [*map(_is_run, own)] == [*map(_is_run, other)]:
        yield from zip(own, other, strict=True)
        return
    for index, item in enumerate(own):
        axis = position(own, index)
        yield item, None if axis is None else item_at(other, axis)


def _is_run(item: Item) -> bool:
    return run_name(item) is not None
