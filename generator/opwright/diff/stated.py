"""Reports the changes to the rules that an op states, and to its shape function."""

import re
from collections.abc import Iterator
from functools import cached_property

from ..diagnostics import Diagnostic
from ..spec.source import Spec
from ..upgrade.moved import current_reference
from .checks import Finding
from .counterexamples import Counterexamples
from .pairing import Pair

_UNDECIDED = "and diff can't decide whether that breaks a call"
_REPORTS = {
    "raises": ("error-changed", "{} raises another class than the check before it did"),
    "raises-first": (
        "error-changed",
        "{} is now checked earlier, so a call may raise another class",
    ),
    "order": (
        "condition-undecided",
        "{} changed places with another condition, and one may fail to evaluate",
    ),
    "when": ("condition-undecided", f"the `when` of output {{}} changed, {_UNDECIDED}"),
    "when-lost": ("when-narrowed", "output {} is promised for fewer calls"),
    "when-widened": ("when-widened", "output {} exists in more calls"),
    "output-says-more": ("shape-rule-changed", "the shape of output {} says more"),
    "output-dynamic": (
        "output-shape-changed",
        "only the kernel now knows a size of output {}",
    ),
    "maximum": ("condition-undecided", f"the maximum of {{}} changed, {_UNDECIDED}"),
    "maximum-raised": ("dynamic-size-widened", "the size {} may now be greater"),
    "maximum-lowered": ("dynamic-size-narrowed", "the size {} has a lower maximum"),
    "independent-added": ("independent-added", "more axes are {}"),
    "independent-removed": ("independent-removed", "an axis is no longer {}"),
}
"""The rule id and the message for each kind of finding that needs no drawn call."""
_LIMITS = {"inputs": "shape", "requires": "condition", "values": "values"}
"""The kinds of finding that may refuse a call, and the word for each in rule ids."""
_REFUSES = re.compile("(shape|condition|values)-(undecided|narrowed)")


def compare_stated_rules(pair: Pair) -> Iterator[Diagnostic]:
    yield from _axes(pair)
    before, after = pair.old.op.shape_function, pair.new.op.shape_function
    found = [*_Report(pair).changes()]
    if before and not after:
        # Each new rule may be one that the function checked.
        found = [c for c in found if not _REFUSES.fullmatch(c.rule)]
        message = (
            f"rules replace the shape function {before}, which diff can't see into, so "
            "it can't decide whether they take the same calls and give the same shapes"
        )
        yield pair.change(["name"], "shape-function-replaced", message)
    elif after and current_reference(after) != current_reference(before or "none"):
        message = f"shape_function changed from {before or 'none'} to {after}"
        yield pair.change(
            ["shape_function"], "shape-undecided", f"{message}, {_UNDECIDED}"
        )
    yield from found


class _Report:
    def __init__(self, pair: Pair) -> None:
        self._pair = pair

    @cached_property
    def _examples(self) -> Counterexamples:
        return Counterexamples(self._pair)

    def changes(self) -> Iterator[Diagnostic]:
        pair = self._pair
        if pair.forward is None:
            message = "the rules changed, and are too intricate for diff to compare"
            yield pair.change(["name"], "shape-undecided", message)
            return
        for finding in pair.forward:
            if finding.kind in _LIMITS:
                yield self._limit(finding)
            elif finding.kind == "output":
                yield self._output(finding)
            elif finding.kind not in ("attrs", "backend"):  # reported with those
                rule, message = _REPORTS[finding.kind]
                name = _describe(pair.new.spec, finding)
                yield pair.change(finding.at, rule, message.format(name))
        changed = {finding.kind for finding in pair.forward}
        for finding in pair.backward or ():
            if finding.kind in _LIMITS and finding.kind not in changed:
                name = _describe(pair.old.spec, finding)
                at = ["requires"] if finding.kind == "requires" else ["inputs"]
                rule = f"{_LIMITS[finding.kind]}-widened"
                yield pair.change(at, rule, f"{name} no longer limits calls as it did")

    def _limit(self, finding: Finding) -> Diagnostic:
        pair, word = self._pair, _LIMITS[finding.kind]
        name = _describe(pair.new.spec, finding)
        if refusal := self._examples.refusal(finding.at):
            message = f"{name} refuses a call that used to work: {refusal}"
        elif pair.backward is not None and not any(
            other.kind in _LIMITS for other in pair.backward
        ):
            message = f"{name} is new or stricter"
        else:
            rule = "shape-undecided" if word == "shape" else "condition-undecided"
            return pair.change(finding.at, rule, f"{name} changed, {_UNDECIDED}")
        return pair.change(finding.at, f"{word}-narrowed", message)

    def _output(self, finding: Finding) -> Diagnostic:
        name = finding.at[1]
        if example := self._examples.contradiction(name):
            message = f"the shape of output {name} changed: one call {example}"
            return self._pair.change(finding.at, "output-shape-changed", message)
        message = f"the shape of output {name} changed, {_UNDECIDED}"
        return self._pair.change(finding.at, "shape-undecided", message)


def _describe(spec: Spec, finding: Finding) -> str:
    match finding.at:
        case "requires", index:
            return f"the condition `{spec.signature.requires[index].that}`"
        case "inputs" | "attrs" as section, name, key:
            return f"the `{key}` of {section[:-1]} {name}"
        case _, name, *_:
            return str(name)
    return "independent"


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
