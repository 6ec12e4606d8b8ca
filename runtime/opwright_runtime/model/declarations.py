"""Rules as generated code declares them: in the spec's own words.

The generator parses each expression, and a library keeps the trees by their text.
"""

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

from .trees import Tree

ANY_SIZE = "_"
LEADING_AXES = "..."
"""Alone, the axes that broadcast. After a name, it makes that a run of axes."""

TUPLE_ATTR_TYPES = ("list(int)", "shape")
"""The types of the attrs that a run such as `size...` can stand for."""

Pattern: TypeAlias = Sequence[int | str]


class Cases(NamedTuple):
    """A shape for each value of the expression `by`."""

    by: str
    cases: Mapping[Any, "ShapeRule"]


ShapeRule: TypeAlias = Pattern | str | Cases
"""Text is one expression for the whole shape."""


class Require(NamedTuple):
    """A condition, what to say if it fails, and the name of the error class."""

    that: str
    message: str = ""
    raises: str = "InvalidArgumentError"


class Rules(NamedTuple):
    """The rules that belong to no one input or output."""

    let: Mapping[str, str] = MappingProxyType({})
    requires: Sequence[Require] = ()
    dynamic: Mapping[str, int | str | None] = MappingProxyType({})
    """The maximum, if any, of each size that only the kernel knows."""
    trees: Mapping[str, Tree] = MappingProxyType({})
    """Each expression, parsed, by its text."""
    gradient: Mapping[str, str] = MappingProxyType({})
    """Each formula, by the inputs whose gradients it gives."""


NO_RULES = Rules()


def run_name(item: int | str) -> str | None:
    """`B` for the item `B...`, nothing for `...`, and None for one axis."""
    is_run = isinstance(item, str) and item.endswith(LEADING_AXES)
    return str(item).removesuffix(LEADING_AXES) if is_run else None


def patterns_in(rule: ShapeRule | None) -> Iterator[Pattern]:
    """The rule itself if it is a pattern, or those of all its cases."""
    if isinstance(rule, Cases):
        for case in rule.cases.values():
            yield from patterns_in(case)
    elif rule is not None and not isinstance(rule, str):
        yield rule


def format_rule(rule: ShapeRule) -> str:
    """A shape on one line, as messages and docs show it."""
    if isinstance(rule, str):
        return rule
    if not isinstance(rule, Cases):
        return f"[{', '.join(map(str, rule))}]"
    cases = (f"{key}: {format_rule(case)}" for key, case in rule.cases.items())
    return f"by {rule.by} ({'; '.join(cases)})"
