"""Looks for a call that the old rules accept, and on which the new ones disagree.

Such a call explains a break. Finding none shows nothing, so it changes no verdict.
"""

from contextlib import suppress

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
    def __init__(self, pair: Pair) -> None:
        self._pair = pair
        self.refusals: dict[str, str] = {}
        """A new error, by the input that it blames, or else by its whole message."""
        self.shapes: dict[str, str] = {}
        """How an output's new shape contradicts its old one, by its new name."""
        old = pair.old.spec
        # Only its shape function knows which calls such an op accepted.
        if old.op.shape_function is None:
            examples, other = [*example_calls(old)], pair.new.spec.signature
            for call in boundary_calls(old.signature, other, examples=examples):
                with suppress(OpError):  # the parameters differ, which is reported
                    self._try(call)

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
            blamed = getattr(error, "argument", None)
            self.refusals.setdefault(blamed or error.message, error.message)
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
                self.shapes.setdefault(arg.name, "gave {} and gives {}".format(*shapes))
