"""What `check` reports although `generate` takes it: wrong, or probably not meant."""

from collections.abc import Iterator

from opwright_runtime.model.declarations import ANY_SIZE
from opwright_runtime.model.inference import MAX_OUTPUTS

from ..diagnostics import Diagnostic, suggest
from .document import Location
from .rule_model import pattern_items
from .source import Spec


def lint(spec: Spec) -> Iterator[Diagnostic]:
    op = spec.op
    yield from _output_counts(spec)
    has_values = op.has_kernel and op.role != "placeholder"
    if has_values and not op.examples and not spec.dropped:
        message = "without an example, no generated test checks the kernel's values"
        yield spec.problem(["kernel"], "no-example", message, severity="warning")
    is_sound = len(spec.formulas) == len(op.gradient)
    if (
        is_sound
        and {*map(str, spec.formulas.values())} - {"0"}
        and not spec.differentiable
    ):
        message = "no formula uses grad(...), so no output is differentiable"
        yield spec.problem(
            ["gradient"], "no-grad", message, key=True, severity="warning"
        )
    if op.shape_function:
        return
    names = sorted(
        name
        for name, each in spec.meanings.items()
        if any(meaning.is_size for meaning in each)
    )
    for name, arg in op.outputs.items():
        for at, item in pattern_items(arg.shape):
            if item.isidentifier() and item not in (*names, ANY_SIZE):
                hint = (
                    suggest(item, names)
                    or f"; for any size write {ANY_SIZE}, or declare it under dynamic"
                )
                message = f"no input or int attr gives the size {item!r}{hint}"
                where = ("outputs", name, "shape", *at)
                yield spec.problem(where, "unbound-size", message, severity="warning")


def _output_counts(spec: Spec) -> Iterator[Diagnostic]:
    op = spec.op
    counts = {arg.count for arg in op.outputs.values() if arg.count}
    # A required input always gives its count, so no other value is ever used.
    counts -= {arg.count for arg in op.inputs.values() if not arg.optional}
    for name in counts & op.attrs.keys():
        attr, at = op.attrs[name], ("attrs", name)
        values: dict[Location, object] = {(*at, "default"): attr.default}
        values |= {(*at, "choices", i): v for i, v in enumerate(attr.choices or ())}
        for where, value in values.items():
            if isinstance(value, int) and not 0 <= value <= MAX_OUTPUTS:
                message = f"{name} counts outputs, so it can't be {value}"
                if value > 0:
                    message += f"; the limit is {MAX_OUTPUTS:,}"
                elif where[-1] == "default":
                    message += (
                        "; for a count that may be left out, write `optional: true`"
                    )
                yield spec.problem(where, "bad-count", message)
