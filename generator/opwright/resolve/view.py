"""What the templates of every target see. A target's own view extends these classes.

Users' templates may rely on the fields that docs/templates.md lists, so those never
change. All others serve the built-in targets alone.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from opwright_runtime.bounds import Bounds
from opwright_runtime.calls.backends import Backend
from opwright_runtime.rules.declarations import Require, ShapeRule

from ..spec.source import Spec
from .op_names import OpNames

_View = TypeVar("_View")


@dataclass(frozen=True)
class ArgView:
    """An input or output."""

    name: str
    python_name: str
    """The function's parameter, or the field of `Outputs`."""
    doc: str
    dtype: str
    shape: ShapeRule | None
    shapes: str | None
    broadcasts_to: ShapeRule | None
    values: Bounds | None
    mutable: bool
    when: str | None
    count: str | None
    is_list: bool
    optional: bool
    ref: bool
    metadata: Mapping[str, Any]


@dataclass(frozen=True)
class AttrView:
    name: str
    python_name: str
    """The function's keyword."""
    doc: str
    type: str
    item_type: str
    is_list: bool
    required: bool
    default: Any
    """As stored; None if there is none."""
    choices: Sequence[Any] | None
    minimum: float | None
    exclusive_minimum: float | None
    maximum: float | None
    exclusive_maximum: float | None
    length: int | None
    axis_of: str | None
    aliases: Sequence[str]
    deprecated: str | None
    kernel_dtypes: Sequence[str] | None
    when_left_out: str
    """A sentence in Markdown, for an attr whose None has a meaning to the runtime."""
    setter: str
    """Empty unless the attr is optional."""
    metadata: Mapping[str, Any]


@dataclass(frozen=True)
class OpView:
    name: str
    class_name: str
    function_name: str
    file_stem: str
    """Unique in the library even where file names ignore case."""
    category: str
    spec_path: str
    header: str
    summary: str
    description: str
    inputs: Sequence[ArgView]
    outputs: Sequence[ArgView]
    attrs: Sequence[AttrView]
    """Those that callers pass, required or optional."""
    optional_attrs: Sequence[AttrView]
    inferred_attrs: Sequence[AttrView]
    positional: Sequence[str]
    """The names of the inputs and attrs that may go by position, in order."""
    let: Mapping[str, str]
    requires: Sequence[Require]
    dynamic: Mapping[str, int | str | None]
    stateful: bool
    deprecated: str | None
    """A sentence or two, possibly empty, if the op is deprecated."""
    kernel: str | None
    backends: Sequence[Backend]
    role: str | None
    metadata: Mapping[str, Any]

    all_attrs: Sequence[AttrView]
    spec: Spec
    names: OpNames


@dataclass(frozen=True)
class CategoryView:
    name: str
    """The folder below the spec folder; empty for the ops that are in none."""
    file_stem: str
    ops: Sequence[OpView]


@dataclass(frozen=True)
class LibraryView:
    package: str
    runtime: str
    """The import name of the runtime, which is inside the package if `standalone`."""
    standalone: bool
    version: str
    """opwright's, which is also the least runtime that the generated code needs."""
    header: str
    ops: Sequence[OpView]
    categories: Sequence[CategoryView]


def extend(view: object, subclass: type[_View], /, **fields: object) -> _View:
    """`view` as an instance of `subclass`, with `fields` added or replaced."""
    return subclass(**{**vars(view), **fields})


def extend_library(
    library: LibraryView,
    subclass: type[_View],
    ops: Sequence[OpView],
    /,
    **fields: object,
) -> _View:
    """As `extend`, with `ops` in place of the library's, in its categories too."""
    by_stem = {op.file_stem: op for op in ops}
    categories = [
        replace(category, ops=[by_stem[op.file_stem] for op in category.ops])
        for category in library.categories
    ]
    return extend(library, subclass, ops=ops, categories=categories, **fields)
