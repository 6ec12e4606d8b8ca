"""Draws calls of a spec's op as its generated tests will, with no package at hand."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from opwright_runtime.errors import OpError
from opwright_runtime.model.bounds import Bounds
from opwright_runtime.model.linking import Kernel, load_function
from opwright_runtime.model.signature import flatten
from opwright_runtime.sampling.calls import DrawnCall, Narrowing
from opwright_runtime.sampling.search import Search, can_draw

from ..diagnostics import Diagnostic
from .source import Spec


def is_drawn(spec: Spec) -> bool:
    """Whether the op's generated tests draw calls."""
    op = spec.op
    return op.has_kernel and not op.role and can_draw(spec.signature, op.has_state)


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
