"""Compares the rules that two versions state, and their shape functions."""

from collections.abc import Iterator
from typing import Any

from ..diagnostics import Diagnostic
from .conditions import compare_dynamic, compare_requires, compare_values, compare_when
from .direction import Direction
from .pairing import Pair
from .shapes import compare_input_shapes, compare_output_shapes
from .version import Version

_SHAPE_FUNCTION_MAY_HAVE_CHECKED = (
    *("shape-narrowed", "shape-undecided", "condition-narrowed", "condition-undecided"),
    *("values-narrowed", "axis-changed"),
)


def compare_stated_rules(pair: Pair) -> Iterator[Diagnostic]:
    old, new = pair.old.op, pair.new.op
    found = [*_axes(pair)]
    if _as_written(pair.old) != _as_written(pair.new):
        forward, back = Direction(pair, True), Direction(pair, False)
        found += compare_input_shapes(pair, forward, back)
        found += compare_output_shapes(pair, forward)
        found += compare_requires(pair, forward, back)
        found += compare_values(pair, forward, back)
        found += compare_when(pair, forward)
        found += compare_dynamic(pair, forward)
    if not old.shape_function or new.shape_function:
        yield from found
        return
    yield from (c for c in found if c.rule not in _SHAPE_FUNCTION_MAY_HAVE_CHECKED)
    if found:
        message = (
            f"rules replace the shape function {old.shape_function}, which diff can't "
            "see into, so it can't decide whether they take the same calls and give "
            "the same shapes"
        )
        yield pair.change(["name"], "shape-function-replaced", message)


def _as_written(version: Version) -> Any:
    """All that the rules' meaning rests on; None if there are no rules."""
    signature = version.spec.signature
    args = (*signature.inputs, *signature.outputs)
    if not (
        version.op.requires
        or any(
            arg.values or [*version.texts(arg)] or arg.shape is not None for arg in args
        )
    ):
        return None
    attrs = [(a.name, a.type, a.axis_of) for a in signature.attrs.values()]
    names = version.names.input_params, version.names.attr_params
    return [*map(vars, args)], signature.rules, attrs, names


def _axes(pair: Pair) -> Iterator[Diagnostic]:
    for before, after in pair.attrs.items():
        was, now = pair.old.attrs[before].axis_of, pair.new.attrs[after].axis_of
        at = ("attrs", after, "axis_of")
        if now is not None and pair.inputs.get(was or "") != now:
            message = f"attr {after} must now be an axis of {now}"
            yield pair.change(
                at, "axis-changed", message + (f", not {was}" if was else "")
            )
        elif now is None and was is not None:
            message = f"attr {after} need no longer be an axis of {was}"
            yield pair.change(at, "axis-freed", message)
