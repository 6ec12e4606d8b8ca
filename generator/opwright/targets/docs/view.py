"""What the docs templates see. Each string is safe Markdown, or code for a fence."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...resolve.lazy import MayBeLazy
from ...resolve.view import CategoryView
from ..python.view import PythonLibrary, PythonOp


@dataclass(frozen=True)
class ArgRow:
    name: str
    dtype: str
    shape: str
    doc: str


@dataclass(frozen=True)
class AttrEntry:
    name: str
    anchor: str
    hint: str
    """For a table, as are `default` and `allowed`."""
    default: str
    allowed: str
    default_text: str
    limits: str
    """A sentence on the values that it takes, if its type doesn't say it all."""
    doc: str
    """Blocks for an optional attr, and a table cell for any other."""
    setter: str
    setter_signature: str


@dataclass(frozen=True)
class ExampleEntry:
    doc: str
    imports: Sequence[str]
    code: str


@dataclass(frozen=True)
class Link:
    title: str
    file_stem: str


@dataclass(frozen=True)
class Change:
    rule: str
    is_breaking: bool
    text: str
    """For a table."""


@dataclass(frozen=True)
class History(MayBeLazy):
    """A spec's place among the versions of its op."""

    span: str
    is_last: bool
    is_removed: bool
    others: Sequence[Link]
    previous: Link | None
    changes: Sequence[Change]


@dataclass(frozen=True)
class PageView(MayBeLazy):
    """It also has a field for each optional target: see `targets/sections.py`."""

    name: str
    title: str
    """The name, and for an op's earlier spec its versions."""
    category: Link
    versions: Sequence[Link]
    """The ops whose names differ only in an ending such as V2."""
    history: History | None
    summary: str
    summary_cell: str
    category_cell: str
    description: str
    deprecated: str
    spec_path: str
    kernel_dtypes: str
    backends: Sequence[tuple[str, str, str]]
    """The name of each, what it runs, and which calls it serves."""
    signature: str
    diagram: str
    inputs: Sequence[ArgRow]
    outputs: Sequence[ArgRow]
    conditions: Sequence[tuple[str, str]]
    """Each condition, and what is said of it."""
    names: Sequence[tuple[str, str]]
    gradients: Sequence[tuple[str, str]]
    """The inputs that each formula is for, and the formula."""
    differentiable: Sequence[str]
    changed_inputs: Sequence[tuple[str, bool]]
    """Each mutable input, and whether its new value is differentiable."""
    independent: Sequence[str]
    kernel_framework: str
    """The title of the framework that the kernel is written in. Empty for numpy."""
    inferred: Sequence[AttrEntry]
    required: Sequence[AttrEntry]
    optional: Sequence[AttrEntry]
    node_signature: str
    opcode: str
    opnum: int
    examples: Sequence[ExampleEntry]


@dataclass(frozen=True)
class DocsOp(PythonOp):
    page: PageView


@dataclass(frozen=True)
class DocsCategory(CategoryView):
    title: str


@dataclass(frozen=True)
class DocsLibrary(PythonLibrary):
    ops: Sequence[DocsOp]
    all_ops: Sequence[DocsOp]
    categories: Sequence[DocsCategory]
