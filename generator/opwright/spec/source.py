"""A loaded spec: its model, and where each part of it was written."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from opwright_runtime.model.declarations import Rules
from opwright_runtime.model.expressions import Expr
from opwright_runtime.model.signature import Signature
from opwright_runtime.model.tensor_expressions import functions_in, grads_in
from opwright_runtime.model.trees import to_tree

from ..diagnostics import Diagnostic, Position
from .document import Location, Map, locate, texts_in
from .expressions.checker import Meaning
from .meanings import meanings_of
from .model import OpSpec


class CheckedExample(NamedTuple):
    """One call of an example, with dtypes given to its values."""

    inputs: dict[str, Any]
    """Empty if the rules refuse the call. An earlier result is a `TensorInfo`."""
    attrs: dict[str, Any]
    expected: dict[str, Any]


@dataclass
class Spec:
    op: OpSpec
    """The model, with what it extends merged in."""
    file: str
    """The file as the user would open it."""
    path: str
    """The file below the spec folder, with forward slashes."""
    document: Map
    dropped: frozenset[tuple[str | int, ...]] = frozenset()
    """The locations of faulty parts, which the model leaves out."""
    signature: Signature = field(init=False)
    """The runtime's form, with defaults as stored. Checking the spec sets it."""
    lets: Mapping[str, Expr | None] = field(init=False)
    """Each let, parsed, or None if it is faulty. Checking the spec sets them."""
    versions: range = range(0)
    """The library's versions for which it holds, if there are any. Loading sets it."""

    example_calls: dict[Location, CheckedExample] = field(default_factory=dict)
    """By each call's place in the spec. Checking the examples sets it."""
    formulas: dict[str, Expr] = field(default_factory=dict)
    """The sound entries of `gradient`. Checking that sets them."""

    @cached_property
    def meanings(self) -> Mapping[str, list[Meaning]]:
        """What each name in its rules stands for."""
        return meanings_of(self.op, self.lets)

    @property
    def declared_rules(self) -> Rules:
        """As the op's module declares them, with its gradient formulas."""
        rules = self.signature.rules
        trees = {each.text: to_tree(each) for each in self.formulas.values()}
        return rules._replace(
            gradient={key: each.text for key, each in self.formulas.items()},
            trees={**rules.trees, **{k: v for k, v in trees.items() if k != v}},
        )

    @property
    def differentiable(self) -> set[str]:
        """The outputs and mutable inputs that a `grad(...)` names."""
        return {name for each in self.formulas.values() for name in grads_in(each)}

    @property
    def callees(self) -> list[str]:
        """The library's functions that its formulas call."""
        return [name for each in self.formulas.values() for name in functions_in(each)]

    @property
    def since(self) -> int | None:
        """The first of its `versions`, whether stated or not."""
        return self.versions[0] if self.versions else None

    @property
    def category(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def lost_entries(self) -> bool:
        """Whether a whole input, output or attr was too faulty to keep."""
        return any(
            location[0] in ("inputs", "outputs", "attrs") and len(location) <= 2
            for location in self.dropped
        )

    @property
    def lost_names(self) -> bool:
        """Whether a part that may have defined a name or a case was too faulty to keep."""
        return self.lost_entries or any(
            {"let", "dynamic", "shape", "choices"}.intersection(location)
            for location in self.dropped
        )

    def files_mentioning(self, text: str) -> list[str]:
        """Its own file, after those of any bases from which it inherits the text."""
        found = (
            file for file, value in texts_in(self.document) if text in unquote(value)
        )
        return [*dict.fromkeys([*found, self.file])]

    def inherits(self, location: Location) -> bool:
        return self.position(*location, key=True).file != self.file

    def position(self, *location: str | int, key: bool = False) -> Position:
        return locate(self.document, self.file, location, key)

    def problem(
        self,
        location: Location,
        rule: str,
        message: str,
        *,
        key: bool = False,
        offset: int = 0,
        severity: Literal["error", "warning"] = "error",
    ) -> Diagnostic:
        position = locate(self.document, self.file, location, key, offset)
        return Diagnostic(position, rule, message, severity)
