"""Warnings: what is allowed in a spec, but probably not meant or not finished."""

from collections.abc import Iterator

from opwright_runtime.patterns import ANY_SIZE, LEADING_AXES

from ..diagnostics import Diagnostic, suggest
from .source import Spec


def lint(spec: Spec) -> Iterator[Diagnostic]:
    op = spec.op
    has_values = op.kernel and op.role != "placeholder"
    if has_values and not op.examples and not spec.dropped:
        message = "without an example, no generated test checks the kernel's values"
        yield spec.problem(["kernel"], "no-example", message, severity="warning")
    if op.shape_function:
        return
    bound = {item for arg in op.inputs.values() for item in arg.shape or ()}
    bound.update(name for name, attr in op.attrs.items() if attr.type == "int")
    names = sorted(item for item in bound if isinstance(item, str))
    for name, arg in op.outputs.items():
        for index, item in enumerate(arg.shape or ()):
            if isinstance(item, str) and item not in (*names, ANY_SIZE, LEADING_AXES):
                hint = suggest(item, names) or f"; for any size write {ANY_SIZE}"
                message = f"no input or int attr gives the size {item!r}{hint}"
                where = ("outputs", name, "shape", index)
                yield spec.problem(where, "unbound-size", message, severity="warning")
