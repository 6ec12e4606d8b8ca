"""The part of the spec format that states rules. Editors show these descriptions."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import Discriminator, Field, Tag

from .base_model import Model

# pydantic puts a union member's tag into the location of an error.
TAGS = ("<text>", "<list>", "<mapping>")
_TEXT, _LIST, _MAPPING = TAGS

ErrorName: TypeAlias = Literal[
    "CancelledError",
    "DeadlineExceededError",
    "FailedPreconditionError",
    "InternalError",
    "InvalidArgumentError",
    "NotFoundError",
    "OutOfRangeError",
    "ResourceExhaustedError",
    "UnimplementedError",
]


def _shape_form(value: Any) -> str:
    if isinstance(value, str):
        return _TEXT
    return _MAPPING if isinstance(value, dict | Model) else _LIST


def _condition_form(value: Any) -> str:
    return _MAPPING if isinstance(value, dict | Model) else _TEXT


class Cases(Model):
    """A shape for each value of an expression."""

    by: str
    """The expression, such as an attr's name."""
    cases: dict[str, "Shape"]
    """The shape for each of its values."""


Shape: TypeAlias = Annotated[
    Annotated[list[int | str], Tag(_LIST)]
    | Annotated[str, Tag(_TEXT)]
    | Annotated[Cases, Tag(_MAPPING)],
    Discriminator(_shape_form),
]
Cases.model_rebuild()


def pattern_items(shape: Shape | None) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """Each name or expression in a shape's patterns, with its place in the shape."""
    if isinstance(shape, Cases):
        for key, case in shape.cases.items():
            for at, item in pattern_items(case):
                yield ("cases", key, *at), item
    elif isinstance(shape, list):
        for index, entry in enumerate(shape):
            if isinstance(entry, str):
                yield (index,), entry


class ValueBounds(Model):
    """Bounds on each element of an input. Each is a number or an expression."""

    minimum: int | float | str | None = None
    """The least value."""
    exclusive_minimum: int | float | str | None = None
    """What each value must be more than."""
    maximum: int | float | str | None = None
    """The greatest value."""
    exclusive_maximum: int | float | str | None = None
    """What each value must be less than."""
    also: int | float | str | None = None
    """One more value that is allowed, and may repeat, such as an ignore_index."""
    sorted: bool = False
    """Whether the values ascend along the last axis."""
    unique: bool = False
    """Whether no value repeats."""


class Requirement(Model):
    """A condition that every call must meet."""

    that: str
    """The condition."""
    else_: str = Field("", alias="else")
    """What the error says if it fails."""
    raises: ErrorName = "InvalidArgumentError"
    """The error's class."""


Condition: TypeAlias = Annotated[
    Annotated[str, Tag(_TEXT)] | Annotated[Requirement, Tag(_MAPPING)],
    Discriminator(_condition_form),
]


class DynamicSize(Model):
    """A size that only the kernel knows."""

    maximum: int | str | None = None
    """The most that it can be: a number or an expression."""
