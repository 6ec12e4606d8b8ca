"""A normal form for expressions, in which those that mean the same are one object."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from operator import attrgetter
from typing import Any, TypeAlias

from opwright_runtime.model.operations import MAX_INT, ORDERINGS

# What a term is known to be. A tuple's kind is its items' after TUPLE_OF.
SIZE, INT, FLOAT, BOOL, OTHER, TUPLE_OF = "size", "int", "float", "bool", "", "*"
NUMBERS = (SIZE, INT, FLOAT)

_MAX_PRODUCTS = 64
_MAX_DEGREE = 8
_by_age = attrgetter("serial")


@dataclass(frozen=True, eq=False, repr=False)
class Term:
    """Compared by identity, so lets that use each other twice cost no more than once."""

    head: str
    parts: tuple[Any, ...]
    kind: str
    serial: int


Polynomial: TypeAlias = Mapping[tuple[Term, ...], Fraction]
"""The coefficient of each product of terms. The empty product has the constant."""


def polynomial(term: Term) -> Polynomial:
    return dict(term.parts) if term.head == "polynomial" else {(term,): Fraction(1)}


def plus(first: Polynomial, second: Polynomial, times: Fraction | int) -> Polynomial:
    """`first + times * second`."""
    total = {key: first.get(key, 0) + times * value for key, value in second.items()}
    return {key: value for key, value in {**first, **total}.items() if value}


def constant_of(term: Term) -> Fraction | None:
    factors = polynomial(term)
    return None if any(factors) else factors.get((), Fraction(0))


class Algebra:
    """Makes terms. A comparison of numbers becomes one of their difference with 0."""

    def __init__(self) -> None:
        self._terms: dict[Hashable, Term] = {}
        self.true = self.term("and", kind=BOOL)
        self.false = self.term("or", kind=BOOL)

    def term(self, head: str, *parts: Hashable, kind: str = OTHER) -> Term:
        made = Term(head, parts, kind, len(self._terms))
        return self._terms.setdefault((head, parts), made)

    def unordered(self, head: str, parts: Iterable[Term], kind: str) -> Term:
        return self.term(head, *sorted(set(parts), key=_by_age), kind=kind)

    def tuple_of(self, items: Iterable[Term]) -> Term:
        items = tuple(items)
        return self.term("tuple", *items, kind=TUPLE_OF + common_kind(items))

    def constant(self, value: object) -> Term:
        if isinstance(value, bool):
            return self.true if value else self.false
        if isinstance(value, tuple):
            return self.tuple_of(map(self.constant, value))
        if isinstance(value, int | float) and abs(value) < float("inf"):
            return self.number({(): Fraction(value)} if value else {})
        return self.term("text" if isinstance(value, str) else "value", repr(value))

    def number(self, factors: Polynomial) -> Term:
        if [*factors.values()] == [1] and len(only := next(iter(factors))) == 1:
            return only[0]
        kind = (
            common_kind(term for key in factors for term in key)
            if any(factors)
            else SIZE
        )
        if kind not in (SIZE, INT) or any(n.denominator > 1 for n in factors.values()):
            kind = FLOAT
        elif any(n < 0 for n in factors.values()):
            kind = INT
        parts = sorted(factors.items(), key=lambda item: [*map(_by_age, item[0])])
        return self.term("polynomial", *parts, kind=kind)

    def add(self, a: Term, b: Term, times: int = 1) -> Term:
        return self.number(plus(polynomial(a), polynomial(b), times))

    def negative(self, a: Term) -> Term:
        return self.number(plus({}, polynomial(a), -1))

    def multiply(self, a: Term, b: Term) -> Term:
        first, second = polynomial(a), polynomial(b)
        if len(first) * len(second) <= _MAX_PRODUCTS:
            total: Polynomial = {}
            for (left, m), (right, n) in product(first.items(), second.items()):
                total = plus(total, {tuple(sorted(left + right, key=_by_age)): m}, n)
            if all(
                len(key) <= _MAX_DEGREE
                and abs(n.numerator) * n.denominator <= MAX_INT**2
                for key, n in total.items()
            ):
                return self.number(total)
        return self.term("*", *sorted((a, b), key=_by_age), kind=common_kind((a, b)))

    def compare(self, symbol: str, a: Term, b: Term) -> Term:
        if symbol == "!=":
            return self.negate(self.compare("==", a, b))
        if symbol in ("<", "<="):
            return self.compare(symbol.replace("<", ">"), b, a)
        if symbol == "==" and not (a.kind in NUMBERS and b.kind in NUMBERS):
            return self._same(a, b)
        difference = self.add(a, b, -1)
        if (value := constant_of(difference)) is not None:
            return self.constant(
                ORDERINGS[symbol](value, 0) if symbol != "==" else not value
            )
        if symbol == ">" and difference.kind in (SIZE, INT):
            symbol, difference = ">=", self.add(difference, self.constant(-1))
        if symbol == "==" and polynomial(difference)[_leading(difference)] < 0:
            difference = self.negative(difference)
        return self.term(symbol, difference, kind=BOOL)

    def _same(self, a: Term, b: Term) -> Term:
        if a is b or a.head == b.head == "text":
            return self.constant(a is b)
        if a.head == b.head == "tuple" and len(a.parts) == len(b.parts):
            pairs = zip(a.parts, b.parts, strict=True)
            return self.join("and", (self.compare("==", *pair) for pair in pairs))
        for flag, other in ((a, b), (b, a)):
            if flag.kind == BOOL and other in (self.true, self.false):
                return flag if other is self.true else self.negate(flag)
        return self.unordered("equal", (a, b), BOOL)

    def truth(self, term: Term) -> Term:
        if term.kind in NUMBERS:
            return self.compare("!=", term, self.constant(0))
        return term if term.kind == BOOL else self.term("truth", term, kind=BOOL)

    def negate(self, term: Term) -> Term:
        term = self.truth(term)
        if term.head == "not":
            inner: Term = term.parts[0]
            return inner
        if term in (self.true, self.false):
            return self.constant(term is self.false)
        # NaN is neither less nor more, so this is for whole numbers alone.
        if term.head == ">=" and term.parts[0].kind != FLOAT:
            return self.compare("<", term.parts[0], self.constant(0))
        return self.term("not", term, kind=BOOL)

    def join(self, head: str, terms: Iterable[Term]) -> Term:
        """`head` is "and" or "or"."""
        parts = {part for term in terms for part in members(head, self.truth(term))}
        decisive = self.false if head == "and" else self.true
        if decisive in parts:
            return decisive
        return parts.pop() if len(parts) == 1 else self.unordered(head, parts, BOOL)


def members(head: str, term: Term) -> tuple[Term, ...]:
    """What an "and" or "or" joins; any other term is the one member."""
    return term.parts if term.head == head else (term,)


def common_kind(terms: Iterable[Term]) -> str:
    kinds = {term.kind for term in terms}
    if kinds and kinds <= {*NUMBERS}:
        return max(kinds, key=NUMBERS.index)
    return kinds.pop() if len(kinds) == 1 else OTHER


def _leading(term: Term) -> tuple[Term, ...]:
    return next(key for key in polynomial(term) if key)
