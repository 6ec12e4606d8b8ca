"""Lists what a spec asks of a call as canonical conditions, in the order of checking."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from opwright_runtime.model import expressions as e
from opwright_runtime.model import patterns as p
from opwright_runtime.model.arg import Arg
from opwright_runtime.model.attr import Attr
from opwright_runtime.model.expressions import Comparison, Constant, Expr

from .reading import Reading
from .terms import FALSE, UNKNOWN, is_known, parts_of

INVALID = "InvalidArgumentError"
_SYMBOLS = {
    "minimum": ">=",
    "exclusive_minimum": ">",
    "maximum": "<=",
    "exclusive_maximum": "<",
}


class Check(NamedTuple):
    at: tuple[str | int, ...]
    """The key of the spec that asks for it."""
    condition: Expr
    raises: str = INVALID


class Finding(NamedTuple):
    """A doubt, or a harmless change. `at` is a key of the second spec."""

    kind: str
    at: tuple[Any, ...]


def checks_of(reading: Reading) -> Iterator[Check]:
    signature = reading.signature
    for attr in signature.attrs.values():
        yield from _attr_checks(reading, attr)
    for arg in reading.inputs:
        for key, condition in _shape_checks(reading, arg):
            yield Check(("inputs", arg.name, key), condition)
    for index, (that, _, raises) in enumerate(signature.requires):
        for condition in parts_of(reading.term(that), "and"):
            yield Check(("requires", index), condition, raises)


def _attr_checks(reading: Reading, attr: Attr) -> Iterator[Check]:
    simplify, value = reading.terms.simplify, reading.value(attr)
    if attr.axis_of and attr.name not in reading.names.attrs and value != UNKNOWN:
        (arg,) = (a for a in reading.signature.inputs if a.name == attr.axis_of)
        rank = e.Access(reading.tensor(arg), "rank")
        for axis in attr.default if attr.is_list else [attr.default]:
            fits = Comparison(">=", rank, Constant(max(axis + 1, -axis)))
            if arg in reading.inputs:
                yield Check(("inputs", arg.name, "shape"), simplify(fits))
    subject = e.Call("len", (value,)) if attr.is_list else value
    bounds = [(key, _SYMBOLS[key], bound) for key, bound in attr.bounds.given()]
    if attr.length is not None:
        bounds = [(key, "==", attr.length) for key in ("minimum", "maximum")]
    for key, symbol, bound in bounds:
        within = Comparison(symbol, subject, Constant(bound))
        condition = e.Logic("or", (reading.is_absent(attr.name), within))
        at = ("attrs", attr.name, key.removeprefix("exclusive_"))
        yield Check(at, simplify(condition))


def _shape_checks(reading: Reading, arg: Arg) -> Iterator[tuple[str, Expr]]:
    simplify, tensor = reading.terms.simplify, reading.tensor(arg)
    rule, shape = reading.shapes[arg], simplify(e.Access(tensor, "shape"))
    equations = []
    if rule is None:
        yield "shape", FALSE if reading.is_given(arg) else _opaque("no case", tensor)
    elif isinstance(rule, p.Pattern):
        has_run = rule.run_at is not None
        rank = Constant(len(rule.dims) - has_run)
        fits = Comparison(">=" if has_run else "==", e.Access(tensor, "rank"), rank)
        yield "shape", simplify(fits)
        equations = [
            (simplify(reading.place(arg, at)), reading.dim(dim))
            for at, dim in reading.dims(arg)
            if not isinstance(dim, p.Wildcard | p.Leading)
        ]
    else:
        equations = [(shape, reading.term(*rule.expressions()))]
    for given, wanted in equations:
        # A name in a list's pattern ties the sizes of all its tensors together.
        if given != wanted or any(n.startswith("?each") for n in wanted.free_names):
            # Unlike a condition, a pattern gives values to names that are unknown.
            equal = Comparison("==", given, wanted)
            is_plain = is_known(equal) and reading.is_given(arg)
            yield "shape", simplify(equal) if is_plain else _opaque("==", tensor, equal)
    if arg.broadcasts_to and (target := reading.shape(arg.broadcasts_to)) != shape:
        yield "broadcasts_to", _opaque("to", tensor, target or FALSE)
    if arg.shapes:
        yield "shapes", _opaque("shapes", tensor, reading.term(arg.shapes))


def _opaque(kind: str, *operands: Expr) -> Expr:
    """A check that follows only from the very same check."""
    return e.Call(kind, operands)
