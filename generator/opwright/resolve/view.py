"""What templates see.

Users' templates may rely on the fields that docs/templates.md lists, so those never
change. All others serve the built-in templates alone.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .pages_view import PageView


@dataclass(frozen=True)
class ArgView:
    """An input or output."""

    name: str
    python_name: str
    """The function's parameter, or the field of `Outputs`."""
    doc: str
    dtype: str
    shape: Sequence[int | str] | None
    count: str | None
    is_list: bool
    optional: bool
    ref: bool
    metadata: Mapping[str, Any]

    key: str
    """`name` as a Python literal."""
    field: str
    """The node's field."""
    hint: str
    node_hint: str
    parameter: str
    """For an input, its declaration in the function."""
    node_parameter: str
    definition: str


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
    kernel_dtypes: Sequence[str] | None
    setter: str
    """Empty unless the attr is optional."""
    metadata: Mapping[str, Any]

    key: str
    """`name` as a Python literal."""
    field: str
    """The node's field."""
    attrs_field: str
    attrs_keyword: str
    stored_hint: str
    hint: str
    default_literal: str
    """The default as the op's module spells it; empty if required."""
    setter_docstring: str
    definition: str


@dataclass(frozen=True)
class CheckView:
    """One expected result in an example, as Python source."""

    expression: str
    expected: str
    is_list: bool


@dataclass(frozen=True)
class StatementView:
    """One call in an example, as Python source over `ops` and `np`."""

    target: str
    """The variable that takes the result; empty if none does."""
    function: str
    arguments: Sequence[str]
    checks: Sequence[CheckView]
    is_own: bool
    """Whether it is the call of the example's own op."""


@dataclass(frozen=True)
class ExampleView:
    doc: str
    docstring: str
    tolerance: float | None
    statements: Sequence[StatementView]
    imports: Sequence[str]
    """The import statements for `np` and `ml_dtypes`, where those are used."""


@dataclass(frozen=True)
class ModuleView:
    """The parts of an op's Python module that belong to no one argument."""

    name: str
    imports: Sequence[str]
    rt: str
    names: Mapping[str, str]
    """The module's spelling of `NamedTuple`, `Self` and `str`."""
    constants: Sequence[str]
    opcode: str
    options: Sequence[str]
    """The remaining keyword arguments of `rt.Op`."""
    result_hint: str
    op_hint: str
    call_arguments: str
    node_arguments: str
    docstring: str
    class_docstring: str
    function_docstring: str


@dataclass(frozen=True)
class AttrTestView:
    """What an op's tests give to one optional attr, as Python source."""

    attr: AttrView
    default: str
    valid: str
    invalid: Sequence[str]


@dataclass(frozen=True)
class TestsView:
    attrs: Sequence[AttrTestView]
    node_arguments: Sequence[str]
    required: str
    """A dict of valid keywords for the function's required attrs."""
    checks_made_up_call: bool
    imports: Sequence[str]
    """The import statements for `np` and `ml_dtypes`, where those are used."""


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
    stateful: bool
    deprecated: str | None
    """A sentence or two, possibly empty, if the op is deprecated."""
    kernel: str | None
    role: str | None
    metadata: Mapping[str, Any]

    all_attrs: Sequence[AttrView]
    examples: Sequence[ExampleView]
    module: ModuleView
    tests: TestsView
    page: PageView


@dataclass(frozen=True)
class CategoryView:
    name: str
    """The folder below the spec folder; empty for the ops that are in none."""
    file_stem: str
    ops: Sequence[OpView]

    title: str
    """In Markdown."""


@dataclass(frozen=True)
class LibraryView:
    package: str
    header: str
    ops: Sequence[OpView]
    categories: Sequence[CategoryView]

    ops_by_module: Sequence[OpView]
    """In the order that import sorters want."""
    exports: Sequence[str]
