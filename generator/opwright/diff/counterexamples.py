"""Looks for a call that the old rules accept, and on which the new ones disagree.

Such a call explains a break. Finding none shows nothing, so it changes no verdict.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from opwright_runtime.calls.input_checks import check_values
from opwright_runtime.errors import OpError
from opwright_runtime.model.inference import infer
from opwright_runtime.sampling.boundaries import boundary_calls
from opwright_runtime.sampling.calls import DrawnCall
from opwright_runtime.shapes import compatible, describe, format_shape

from ..spec.draws import example_calls
from .pairing import Pair

_MAX_READ = 100_000
"""The most elements to look at. A drawn array may be a view of billions."""


class Counterexamples:
    """Draws no more calls than it takes to answer."""

    def __init__(self, pair: Pair) -> None:
        self._pair = pair
        self._errors: dict[str, str | None] = {}
        """The argument that each new error blames, by its message."""
        self._shapes: dict[str, str] = {}
        old, other = pair.old.spec, pair.new.spec.signature
        self._calls = boundary_calls(
            old.signature, other, examples=[*example_calls(old)]
        )
        if old.op.shape_function:  # which may have refused any of them
            self._calls = iter(())

    def refusal(self, at: tuple[Any, ...]) -> str | None:
        """The error that a new condition, or an input's new rule, gives an old call."""
        signature = self._pair.new.spec.signature
        if at[0] == "requires":
            text = re.escape(signature.requires[at[1]].that.text)
            causes = [f"^{text} doesn't hold", f", in {text}"]
        else:
            shape = next(arg.shape for arg in signature.inputs if arg.name == at[1])
            selectors = shape.selectors() if shape else ()
            causes = [f"^{re.escape(by.text)} must be " for by in selectors]

        def found() -> str | None:
            blaming = (
                message
                for message, argument in self._errors.items()
                if argument == at[1] or any(re.search(c, message) for c in causes)
            )
            return next(blaming, None)

        return self._draw_until(found)

    def contradiction(self, output: str) -> str | None:
        """The old and the new shape of an output, in a call where they differ."""
        return self._draw_until(lambda: self._shapes.get(output))

    def _draw_until(self, found: Callable[[], str | None]) -> str | None:
        while not found() and (call := next(self._calls, None)):
            with suppress(OpError):  # the parameters differ, which is reported
                self._try(call)
        return found()

    def _try(self, call: DrawnCall) -> None:
        old, new = call.signature, self._pair.new.spec.signature
        names = self._pair.names()
        given = zip(old.inputs, call.inputs, strict=True)
        inputs, values = new.in_spec_order(
            {
                names.inputs[a.name]: entry
                for a, entry in given
                if a.name in names.inputs
            },
            {after: call.attrs[before] for before, after in names.attrs.items()},
        )
        attrs = new.check_attrs(values)
        pairs = zip(new.inputs, inputs, strict=True)
        if any(entry is None and not arg.optional for arg, entry in pairs):
            return
        had = infer(old, describe(call.inputs), call.attrs)
        try:
            has = infer(new, describe(inputs), attrs)
            if all(array.size <= _MAX_READ for array in call.arrays):
                check_values(new, has.rules.value_bounds(), inputs)
        except OpError as error:
            self._errors[error.message] = getattr(error, "argument", None)
            return
        if had.counts != has.counts or [*names.outputs.values()] != [
            arg.name for arg in new.outputs
        ]:
            return
        counts = (1 if count is None else count for count in has.counts)
        owners = (a for a, n in zip(new.outputs, counts, strict=True) for _ in range(n))
        for arg, was, now in zip(owners, had.outputs, has.outputs, strict=True):
            if not compatible(was.shape, now.shape):
                shapes = format_shape(was.shape), format_shape(now.shape)
                self._shapes.setdefault(
                    arg.name, "gave {} and gives {}".format(*shapes)
                )
