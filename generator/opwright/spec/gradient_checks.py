"""Checks the gradient formulas of a library."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cache, partial

from opwright_runtime.model.expressions import Expr
from opwright_runtime.model.records import replace
from opwright_runtime.model.signature import inputs_in
from opwright_runtime.model.types import ANY, tuple_of

from ..diagnostics import Diagnostic, suggest
from .call_names import name_parameters
from .exports import name_exports
from .expressions.checker import Context, wrong_type
from .expressions.formula_checker import (
    TENSOR,
    Callee,
    FormulaChecker,
    Parameter,
    is_zero,
    may_have_gradients,
)
from .expressions.formula_parser import parse_formula
from .expressions.parser import ExpressionError
from .meanings import arg_type, attr_type
from .source import Spec

Functions = Mapping[str, Callable[[], Callee | None]]


def functions_of(
    specs: Sequence[Spec], unsound: Container[str]
) -> Callable[[int | None], Functions]:
    """What `lib` holds at a version. A library without formulas is spared the work."""
    if not any(spec.op.gradient for spec in specs):
        return lambda version: {}
    named = [*zip(specs, name_exports(specs), strict=True)]
    return lambda version: {
        names.function: cache(partial(_callee, spec, spec.op.name in unsound))
        for spec, names in named
        if version is None or version in spec.versions
    }


def _callee(spec: Spec, is_unsound: bool) -> Callee | None:
    if is_unsound:
        return None
    op, names = spec.op, name_parameters(spec.op)
    keywords = {**names.attrs, **names.inputs}
    order = [*op.inputs] if op.positional is None else op.positional
    positional = [keywords[name] for name in order if name in keywords]
    parameters = {
        names.inputs[name]: Parameter(
            arg_type(op, arg), True, not arg.optional, arg.optional
        )
        for name, arg in op.inputs.items()
    }
    for name, keyword in names.attrs.items():
        attr, is_inferred = op.attrs[name], name in op.inferred
        parameters[keyword] = Parameter(
            attr_type(op, attr) or ANY,
            False,
            attr.is_required and not is_inferred,
            attr.optional or is_inferred or attr.type == "shape",
        )
    # An optional parameter before a required one loses its default.
    for at in reversed(range(len(positional) - 1)):
        if parameters[positional[at + 1]].is_required:
            key = positional[at]
            parameters[key] = parameters[key]._replace(is_required=True)
    results = [arg_type(op, arg) for arg in op.outputs.values() if not arg.saved]
    return Callee(parameters, positional, results, spec.signature.mutates)


def check_gradient(spec: Spec, functions: Functions) -> Iterator[Diagnostic]:
    op = spec.op
    if not op.gradient or spec.lost_names:
        return
    outputs = {name: arg_type(op, arg) for name, arg in op.outputs.items()}
    mutable = {name: arg_type(op, a) for name, a in op.inputs.items() if a.mutable}
    checker = FormulaChecker(spec.meanings, outputs, mutable, functions)
    seen: dict[str, str] = {}
    for key, written in op.gradient.items():
        at, text = ("gradient", key), str(written).rstrip()
        if written is None:
            message = (
                f"{key} has no formula; inside {{...}} YAML ends a key or a formula "
                "at a comma, so put quotes around it"
            )
            yield spec.problem(at, "wrong-value", message, key=True)
        elif fault := _fault_in_key(spec, key, seen):
            yield spec.problem(at, "bad-gradient-key", fault, key=True)
        else:
            try:
                formula = _checked(spec, checker, inputs_in(key), text)
                spec.formulas[", ".join(inputs_in(key))] = replace(formula, text=text)
            except ExpressionError as error:
                yield spec.problem(at, error.rule, error.message, offset=error.offset)


def _fault_in_key(spec: Spec, key: str, seen: dict[str, str]) -> str | None:
    """`seen` has the key that each input was first met in."""
    op = spec.op
    for name in inputs_in(key):
        if name not in op.inputs:
            hint = suggest(name, op.inputs)
            hint = hint or f"; the inputs are {', '.join(op.inputs) or 'none'}"
            return f"no input is named {name!r}{hint}"
        if name in seen:
            is_inherited = spec.inherits(("gradient", seen[name]))
            hint = f"; to drop that, write `{seen[name]}: null`" * is_inherited
            return f"{name} has a formula already, under {seen[name]!r}{hint}"
        if not may_have_gradients(arg_type(op, op.inputs[name])):
            return f"{name} holds no floats or complex numbers, so it has no gradient"
        seen[name] = key
    return None


def _checked(
    spec: Spec, checker: FormulaChecker, inputs: Sequence[str], text: str
) -> Expr:
    node = parse_formula(text)
    if is_zero(node):
        return node
    op = spec.op
    # A formula is evaluated only if one of its inputs is there.
    present = frozenset(inputs if len(inputs) == 1 else ())
    found = checker.type_of(node, Context(present, is_condition=False))
    wanted = [tuple_of(TENSOR) if op.is_list(op.inputs[n]) else TENSOR for n in inputs]
    if found.kind == "any" or (len(inputs) == 1 and found.fits(wanted[0])):
        return node
    results = found.items if found.is_record else (found,)
    if len(results) < len(inputs):
        given = f"{len(results)} results" if found.is_record else found
        message = f"the key names {len(inputs)} inputs, but the formula gives {given}"
        raise wrong_type(node, message)
    for name, result, needed in zip(inputs, results, wanted, strict=False):
        if not result.fits(needed):
            message = f"the gradient of {name} must be {needed}, got {result}"
            raise wrong_type(node, message)
    return node
