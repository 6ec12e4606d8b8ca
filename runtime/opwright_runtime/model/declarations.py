"""Rules as generated code declares them: in the spec's own words.

`reading.py` turns them into the typed model when an op loads.
"""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

ANY_SIZE = "_"
LEADING_AXES = "..."
"""Alone, the axes that broadcast. After a name, it makes that a run of axes."""


class Cases(NamedTuple):
    """A shape for each value of the expression `by`."""

    by: str
    cases: Mapping[Any, "DeclaredShape"]


DeclaredShape: TypeAlias = Sequence[int | str] | str | Cases
"""A pattern, one expression for the whole shape, or cases."""


class Require(NamedTuple):
    """A condition, what to say if it fails, and the name of the error class."""

    that: str
    message: str = ""
    raises: str = "InvalidArgumentError"


class Rules(NamedTuple):
    """What a spec states beside its inputs, outputs and attrs, under the same keys."""

    let: Mapping[str, str] = MappingProxyType({})
    requires: Sequence[Require] = ()
    dynamic: Mapping[str, int | str | None] = MappingProxyType({})
    """The maximum, if any, of each size that only the kernel knows."""
    independent: Sequence[str] = ()
    random: bool = False
    autocast: str = "promote"
    gradient: Mapping[str, str] = MappingProxyType({})
    """Each formula, by the inputs whose gradients it gives, as in "x, weight"."""
    trees: Mapping[str, Any] = MappingProxyType({})
    """The `Tree` of each expression by its text. A name alone needs none."""


NO_RULES = Rules()
