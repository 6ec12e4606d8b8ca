"""Reads an op's declared rules into the typed model."""

from collections.abc import Callable, Container

from . import declarations
from .declarations import ANY_SIZE, LEADING_AXES, DeclaredShape, Rules
from .expressions import Constant, Expr, Name
from .patterns import (
    Cases,
    Computed,
    Dim,
    Fixed,
    Leading,
    Pattern,
    ShapeRule,
    Symbol,
    WholeShape,
    Wildcard,
)
from .records import replace
from .trees import from_tree

TUPLE_ATTR_TYPES = ("list(int)", "shape")
"""The types of the attrs that a run such as `size...` can stand for."""


class Reader:
    def __init__(
        self,
        parse: Callable[[str], Expr],
        lets: Container[str],
        tuple_attrs: Container[str],
    ) -> None:
        self._parse = parse
        self._lets = lets
        self._tuple_attrs = tuple_attrs
        self._read: dict[str, Expr] = {}

    @classmethod
    def of(cls, rules: Rules, tuple_attrs: Container[str]) -> "Reader":
        trees = rules.trees
        return cls(lambda t: from_tree(trees.get(t, t)), rules.let, tuple_attrs)

    def expression(self, declared: str | float) -> Expr:
        """The typed form of a number, or of the text of any expression in the spec."""
        if not isinstance(declared, str):
            return Constant(declared)
        if declared not in self._read:
            self._read[declared] = replace(self._parse(declared), text=declared)
        return self._read[declared]

    def shape(self, declared: DeclaredShape) -> ShapeRule:
        if isinstance(declared, declarations.Cases):
            cases = {key: self.shape(case) for key, case in declared.cases.items()}
            return Cases(self.expression(declared.by), cases)
        if isinstance(declared, str):
            return WholeShape(self.expression(declared))
        return Pattern(tuple(map(self.dim, declared)))

    def dim(self, item: int | str) -> Dim:
        if not isinstance(item, str):
            return Fixed(item)
        if item == LEADING_AXES:
            return Leading()
        name, is_run = item.removesuffix(LEADING_AXES), item.endswith(LEADING_AXES)
        if name == ANY_SIZE:
            return Wildcard(is_run)
        if not name.isidentifier():
            return Computed(self.expression(name), is_run)
        if name in self._lets or (is_run and name in self._tuple_attrs):
            return Computed(Name(name, text=name), is_run)
        return Symbol(name, is_run)
