"""Brings expressions into a canonical form, so that two specs' rules can be compared.

A term is an expression whose names stand for parts of a call, such as `x[0]` for the
first size of the input x. A name that starts with `?` may be unknown in some calls, as
the size of an absent input is. No step here changes a value or hides a failure.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

from opwright_runtime.errors import OpError
from opwright_runtime.model import expressions as e
from opwright_runtime.model.evaluation import Evaluator
from opwright_runtime.model.expressions import Constant, Expr, Name

TRUE, FALSE, UNKNOWN = Constant(True), Constant(False), Name("?")
BOOLS = (True, False)
_ZERO, _ONE = Constant(0), Constant(1)
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_NEUTRAL = {"+": _ZERO, "-": _ZERO, "*": _ONE, "//": _ONE}
_SMALL = 2**16

Assumptions: TypeAlias = Mapping[tuple[Expr, Constant], bool]
"""Whether the `by` of some cases equals a key."""


class Axis(NamedTuple):
    """One item of a shape: a size, or a run of them."""

    term: Expr
    is_run: bool = False


class Terms:
    """What is known of some calls, and the canonical forms that follow from it."""

    def __init__(self, assumptions: Assumptions) -> None:
        self.assumptions = assumptions
        self.equal: dict[Expr, Expr] = {}
        self.equal.update(pair for pair, holds in assumptions.items() if holds)
        self.choices: dict[Expr, Sequence[Any]] = {}
        self.shapes: dict[Expr, list[Axis]] = {}
        self.integers: set[Expr] = set()
        self.sizes: set[Expr] = set()
        self.runs: set[Expr] = set()
        self.unordered: set[Expr] = set()
        """The numbers that may be complex, so that `<` fails on them."""

    def simplify(self, term: Expr) -> Expr:
        if term not in self.equal and not isinstance(term, e.Absent):
            term = self._rebuilt(term)
        term = self.equal.get(term, term)
        options = self._options(term)
        return as_term(options[0]) if len(options) == 1 else term

    def learn_shapes(self, shapes: dict[Expr, list[Axis]]) -> None:
        """Takes each input's axes, and restates the cases' `by` in their terms."""
        self.shapes = shapes
        for term, is_run in (axis for axes in shapes.values() for axis in axes):
            (self.runs if is_run else self.sizes).add(term)
        for (by, key), holds in self.assumptions.items():
            is_compound = holds and by.operands and not isinstance(by, e.Absent)
            if is_compound and (restated := self._rebuilt(by)).free_names:
                self.equal.setdefault(restated, key)
        self.shapes = {
            tensor: [Axis(self.simplify(term), is_run) for term, is_run in axes]
            for tensor, axes in shapes.items()
        }

    def _rebuilt(self, term: Expr) -> Expr:
        return self._from_shapes(term) or self._step(term.map(self.simplify))

    def _options(self, term: Expr) -> list[Any]:
        """The values that it can have, if they can be listed."""
        options = self.choices.get(term, ())
        return [o for o in options if self.assumptions.get((term, Constant(o)), True)]

    def _from_shapes(self, term: Expr) -> Expr | None:
        """What an input's pattern tells of its shape, its rank or a part of its shape."""
        match term:
            case e.Access(tensor, "shape") if tensor in self.shapes:
                return shape_of(self.shapes[tensor])
            case e.Access(tensor, "rank") if tensor in self.shapes:
                has_run = any(axis.is_run for axis in self.shapes[tensor])
                return None if has_run else Constant(len(self.shapes[tensor]))
            case e.Index(e.Access(tensor, "shape"), Constant(int(at))):
                axes = self._between(tensor, at, at + 1 or None)
                return axes[0].term if axes and not axes[0].is_run else None
            case e.Slice(e.Access(tensor, "shape"), (start, stop, None)):
                limits = [getattr(limit, "value", limit) for limit in (start, stop)]
                axes = self._between(tensor, *limits)
                return None if axes is None else shape_of(axes)
        return None

    def _between(self, tensor: Expr, *limits: Any) -> list[Axis] | None:
        """A slice of its axes; None if a limit may fall inside a run."""
        axes = self.shapes.get(tensor)
        if axes is None or any(type(n) not in (int, type(None)) for n in limits):
            return None
        for at, axis in enumerate(axes):
            if axis.is_run and any(n and not at - len(axes) < n <= at for n in limits):
                return None
        return axes[slice(*limits)]

    def _step(self, term: Expr) -> Expr:
        """For a term whose operands are canonical."""
        if not term.free_names:
            with suppress(OpError):
                return as_term(Evaluator({}, (), {}).evaluate(term))
        match term:
            case e.If(Constant(value), then, otherwise):
                return then if value else otherwise
            case e.Not(e.Not(condition)) if self.choices.get(condition) == BOOLS:
                return condition
            case e.Not(e.Comparison(symbol, a, b)) if symbol in _NEGATED:
                # With NaN, `not a < b` differs from `a >= b`.
                if symbol in ("==", "!=") or (self.is_int(a) and self.is_int(b)):
                    return self._comparison(_NEGATED[symbol], a, b)
            case e.Comparison(symbol, a, b):
                return self._comparison(symbol, a, b)
            case e.Logic(word, conditions):
                return self._logic(word, conditions)
            case e.Arithmetic(symbol, (a, b)) if self.is_int(a) and self.is_int(b):
                if symbol in ("+", "*"):
                    a, b = sorted((a, b), key=_place)
                if UNKNOWN in (a, b) and symbol != "*" and not self.can_fail(term):
                    return UNKNOWN
                return a if b == _NEUTRAL.get(symbol) else e.Arithmetic(symbol, (a, b))
            case e.Arithmetic("+", (a, b)) if any(map(self._is_tuple, (a, b))):
                return shape_of([*axes_of(a), *axes_of(b)])
            case e.Call("ceil_div", (a, b)) if b == _ONE and self.is_int(a):
                return a
            case e.Flatten(e.Tuple()):
                return shape_of(axes_of(term))
        return term

    def _comparison(self, symbol: str, a: Expr, b: Expr) -> Expr:
        if symbol in _MIRRORED and _place(b) < _place(a):
            symbol, a, b = _MIRRORED[symbol], b, a
        term = e.Comparison(symbol, a, b)
        if a == b and self.is_int(a) and is_known(a) and not self.can_fail(a):
            return Constant("=" in symbol and symbol != "!=")
        if not b.free_names:
            each = {
                self._step(e.Comparison(symbol, as_term(option), b))
                for option in self._options(a)
            }
            if each in ({TRUE}, {FALSE}):
                return each.pop()
        return term

    def _logic(self, word: str, conditions: Sequence[Expr]) -> Expr:
        neutral, decisive = (TRUE, FALSE) if word == "and" else (FALSE, TRUE)
        kept = [c for each in conditions for c in parts_of(each, word) if c != neutral]
        if decisive in kept:
            kept = kept[: kept.index(decisive) + 1]
            kept = kept if any(map(self.can_fail, kept)) else [decisive]
        return e.Logic(word, (*kept,)) if len(kept) > 1 else (*kept, neutral)[0]

    def _is_tuple(self, term: Expr) -> bool:
        return isinstance(term, e.Tuple | e.Flatten) or term in self.runs

    def is_size(self, term: Expr) -> bool:
        """Whether it is an integer of 0 or more, by its very kind."""
        match term:
            case Constant(value):
                return type(value) is int and value >= 0
            case e.Access(_, "rank") | e.Call("len") | Name("?"):
                return True
            case e.Index(items):
                return all(a.term in self.runs | self.sizes for a in axes_of(items))
        return term in self.sizes

    def is_int(self, term: Expr) -> bool:
        if isinstance(term, e.Arithmetic):
            return term.symbol != "/" and all(map(self.is_int, term.terms))
        if isinstance(term, Constant):
            return type(term.value) is int
        return term in self.integers or self.is_size(term)

    def can_fail(self, term: Expr) -> bool:
        """False only if it has a value in every call."""
        match term:
            case e.Arithmetic("//" | "%", (a, Constant(int(divisor)))) if divisor > 0:
                return not self.is_int(a) or self.can_fail(a)
            case e.Arithmetic("+" | "-" | "*", terms):
                # An attr may be near the end of 64 bits, but an array's size isn't.
                return not all(map(self._is_moderate, terms))
            case e.Access(_, "value" | "flat"):
                return True
            case e.Call("len" | "all" | "any") | e.For(str()) | e.Access() | e.Tuple():
                pass
            case e.Comparison() | e.Not() | e.Logic() | e.If() | e.Absent():
                pass
            case Constant() | Name() | e.Flatten() | e.Slice(_, (_, _, None)):
                pass
            case _:
                return True
        return term in self.unordered or any(map(self.can_fail, term.operands))

    def _is_moderate(self, term: Expr) -> bool:
        if isinstance(term, Constant):
            return isinstance(term.value, int | float) and abs(term.value) < _SMALL
        is_small = self.is_size(term) and term not in self.integers
        if isinstance(term, e.Arithmetic):
            is_small = all(map(self._is_moderate, term.terms))
        return is_small and not self.can_fail(term)


def _place(term: Expr) -> tuple[bool, str]:
    """Orders the operands of `+`, `*` and comparisons, with a constant last."""
    return not term.free_names, repr(term)


def is_known(term: Expr) -> bool:
    return not any(name.startswith("?") for name in term.free_names)


def as_term(value: object) -> Expr:
    if isinstance(value, tuple):
        return e.Tuple(tuple(map(as_term, value)))
    if isinstance(value, int | float | str):
        return Constant(value)
    return UNKNOWN if value is None else Name(f"the constant {value!r}")


def parts_of(condition: Expr, word: str) -> Sequence[Expr]:
    """The conditions that `and` or `or` joins."""
    is_joined = isinstance(condition, e.Logic) and condition.word == word
    return condition.operands if is_joined else [condition]


def axes_of(shape: Expr) -> list[Axis]:
    match shape:
        case e.Tuple(items):
            return [*map(Axis, items)]
        case e.Flatten(e.Tuple(groups)):
            return [axis for group in groups for axis in axes_of(group)]
    return [Axis(shape, True)]


def shape_of(axes: Sequence[Axis]) -> Expr:
    if not any(axis.is_run for axis in axes):
        return e.Tuple(tuple(axis.term for axis in axes))
    groups = tuple(term if is_run else e.Tuple((term,)) for term, is_run in axes)
    return e.Flatten(e.Tuple(groups)) if len(groups) > 1 else groups[0]


def without_offset(term: Expr) -> tuple[Expr | None, Any]:
    """`N - 1` gives `N` and -1. A constant gives None and itself."""
    match term:
        case Constant(value):
            return None, value
        case e.Arithmetic("+" | "-" as symbol, (base, Constant(int(offset)))):
            return base, offset if symbol == "+" else -offset
    return term, 0
