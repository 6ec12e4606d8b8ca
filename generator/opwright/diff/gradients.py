"""Compares the gradient formulas of two versions of an op."""

from collections.abc import Iterator

from opwright_runtime.model.expressions import Expr
from opwright_runtime.model.signature import inputs_in

from ..diagnostics import Diagnostic
from ..spec.source import Spec
from .pairing import Pair


def compare_gradients(pair: Pair) -> Iterator[Diagnostic]:
    old, new = _formulas(pair.old.spec), _formulas(pair.new.spec)
    for before, after in pair.inputs.items():
        at = _location(pair.new.spec, after)
        if before in old and after not in new:
            message = f"input {after} no longer has a gradient formula"
            yield pair.change(at, "gradient-removed", message)
        elif after in new and before not in old:
            message = f"input {after} now has a gradient formula"
            yield pair.change(at, "gradient-added", message)
        elif before in old and old[before] != new[after]:
            message = f"the gradient formula of input {after} changed"
            yield pair.change(at, "gradient-changed", message)
    was, now = pair.old.spec.differentiable, pair.new.spec.differentiable
    for section, what in (("outputs", "output"), ("inputs", "the new value of input")):
        for before, after in pair.section(section).items():
            if new and before in was and after not in now:
                message = f"{what} {after} is no longer differentiable"
                yield pair.change(["gradient"], "gradient-removed", message)


def _formulas(spec: Spec) -> dict[str, tuple[int, Expr]]:
    """For each input, its formula and which of the results it takes."""
    return {
        name: (position, formula)
        for key, formula in spec.formulas.items()
        for position, name in enumerate(inputs_in(key))
    }


def _location(spec: Spec, name: str) -> tuple[str, ...]:
    keys = (key for key in spec.op.gradient if name in inputs_in(key))
    return next((("gradient", key) for key in keys), ("inputs", name))
