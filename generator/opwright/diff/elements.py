"""Compares what `values` asks of an input's elements."""

from collections.abc import Iterator
from typing import NamedTuple

from opwright_runtime.arrays import dtypes
from opwright_runtime.model.arg import Arg
from opwright_runtime.model.bounds import Bounds
from opwright_runtime.model.expressions import Expr

from .reading import Reading
from .terms import TRUE, Terms, without_offset


class _End(NamedTuple):
    """`sign` times each element is at least `sign * base + offset`."""

    sign: int
    base: Expr | None
    offset: float
    is_strict: bool

    def implies(self, other: "_End") -> bool:
        if self[:2] != other[:2] or self.offset < other.offset:
            return False
        # Bounds are rounded to the elements' dtype, which may make two of them one.
        is_apart = self.base is None and other.offset <= 0 <= self.offset
        return self.is_strict >= other.is_strict or (
            is_apart and self.offset != other.offset
        )


def keeps_values(first: Reading, second: Reading, before: Arg, after: Arg) -> bool:
    """Whether the new `values` allows all elements that the old one did."""
    if before.values is None or after.values is None:
        return False
    old, new = before.values.map(first.term), after.values.map(second.term)
    if new.sorted > old.sorted or new.unique > old.unique:
        return False
    if old.also != new.also:
        is_limited = new.unique or any(new.given())
        if (old.also and is_limited) or first.terms.can_fail(new.also or TRUE):
            return False
    attr = first.signature.attrs.get(before.dtype)
    options = [before.dtype] if attr is None else attr.choices or ["float32"]
    is_whole = all(dtypes.kind_of(name) == "int" for name in options)
    had, has = ([*_ends(first.terms, each, is_whole)] for each in (old, new))
    return all(any(end.implies(wanted) for end in had) for wanted in has)


def _ends(terms: Terms, bounds: Bounds, is_whole: bool) -> Iterator[_End]:
    for key, bound in bounds.given():
        sign, is_strict = 1 if "minimum" in key else -1, "exclusive" in key
        base, offset = without_offset(bound)
        if is_whole and terms.is_int(bound):
            yield _End(sign, base, sign * offset + is_strict, False)
        else:
            yield _End(sign, base, sign * offset, is_strict)
