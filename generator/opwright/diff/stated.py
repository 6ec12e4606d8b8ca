"""Compares the rules that two versions state, and their shape functions."""

from collections.abc import Iterator
from typing import Any

from ..diagnostics import Diagnostic
from .pairing import Pair
from .version import Version


def compare_stated_rules(pair: Pair) -> Iterator[Diagnostic]:
    yield from _axes(pair)
    if _as_written(pair.old) != _as_written(pair.new):
        message = "the rules changed, and diff can't decide whether they mean the same"
        yield pair.change(["name"], "shape-undecided", message)


def _as_written(version: Version) -> Any:
    signature = version.spec.signature
    args = (*signature.inputs, *signature.outputs)
    rules = [(a.shape, a.shapes, a.broadcasts_to, a.values, a.when) for a in args]
    return rules, signature.lets, signature.requires, signature.dynamic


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
