"""Draws calls of a spec's op as its generated tests will, with no package at hand."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from opwright_runtime.errors import OpError
from opwright_runtime.model.bounds import Bounds
from opwright_runtime.model.expressions import Expr, Name
from opwright_runtime.model.linking import Kernel, load_function
from opwright_runtime.model.signature import flatten
from opwright_runtime.model.tensor_expressions import AddAxes, Keyword, LibraryCall
from opwright_runtime.sampling.calls import DrawnCall, Narrowing
from opwright_runtime.sampling.large import can_have
from opwright_runtime.sampling.search import Search, can_draw

from ..diagnostics import Diagnostic
from .source import Spec

_BACKWARD = re.compile("grad|back|bwd|vjp")


def is_drawn(spec: Spec) -> bool:
    """Whether the op's generated tests draw calls."""
    op = spec.op
    can_run = op.has_kernel or bool(op.backends)
    return can_run and not op.role and can_draw(spec.signature, op.has_state)


def draws_through(callee: Spec, function: str, caller: Spec) -> bool:
    """Whether the callee's tests also take their calls from the caller's formulas.

    They do for a backward op: one that is private or random, or takes the forward op's results
    and is no general op such as `Mul`. `function` is the callee's name in formulas.
    """
    op = caller.op
    results = {*op.outputs, *(name for name, arg in op.inputs.items() if arg.mutable)}
    saved = {name for name, arg in op.outputs.items() if arg.saved}
    if _BACKWARD.search(function):
        telling = results
    else:
        telling = set() if callee.differentiable else saved
    for formula in caller.formulas.values():
        for part in formula.walk():
            if isinstance(part, LibraryCall) and part.function == function:
                given = {n for each in part.operands for n in _passed_as_is(each)}
                if callee.op.private or callee.op.random or given & telling:
                    return callee is not caller and is_drawn(caller)
    return False


def _passed_as_is(argument: Expr) -> Iterator[str]:
    if isinstance(argument, Name):
        yield argument.name
    elif isinstance(argument, Keyword | AddAxes):
        yield from _passed_as_is(argument.operands[0])


def search_for(spec: Spec, shape_function: Kernel | None = None) -> Search:
    op, tests = spec.op, spec.op.tests
    values = {name: Bounds(**dict(each)) for name, each in tests.values.items()}
    return Search(
        op.name,
        spec.signature,
        [*example_calls(spec)],
        Narrowing(tests.requires, values, tests.keep, tests.sizes),
        op.all_backends,
        shape_function,
    )


def check_draws(spec: Spec) -> Iterator[Diagnostic]:
    """For a spec with no mistake. This imports its shape function."""
    link = spec.op.shape_function
    if is_drawn(spec):
        search = search_for(spec, None if link is None else load_function(link))
        if not search.finds_any():
            message = (
                "no valid call can be drawn, so the generated tests hardly try the "
                "kernel; give the spec an example that meets all its conditions"
            )
            yield spec.problem(["name"], "no-draw", message, severity="warning")
            return
        for name, sizes in spec.op.tests.sizes.items():
            for at, size in enumerate(sizes):
                if not can_have(search, name, size):
                    message = f"no valid call with {name} = {size} can be drawn"
                    place = ("tests", "sizes", name, at)
                    yield spec.problem(place, "no-draw", message, severity="warning")


def example_calls(spec: Spec) -> Iterator[DrawnCall]:
    signature = spec.signature
    for index in range(len(spec.op.examples)):
        example = spec.example_calls.get(("examples", index))
        if example is None:
            continue
        with suppress(OpError):  # as in one that shows an error
            inputs, values = signature.in_spec_order(example.inputs, example.attrs)
            if all(isinstance(tensor, np.ndarray) for tensor in flatten(inputs)):
                yield DrawnCall(signature, inputs, signature.check_attrs(values))
