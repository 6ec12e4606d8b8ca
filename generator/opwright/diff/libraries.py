"""Lists every change between two libraries."""

from collections.abc import Iterator, Sequence

from ..diagnostics import Diagnostic
from ..spec.source import Spec
from ..upgrade.moved import current_reference
from .backends import compare_backends
from .entries import compare_entries
from .examples import compare_examples
from .gradients import compare_gradients
from .pairing import Pair
from .parameters import compare_parameters
from .rules import change
from .stated import compare_stated_rules
from .tensors import compare_tensors
from .values import compare_attr_values
from .version import Version
from .versions import Library, compare_versions, match_ops


def compare_libraries(old: Sequence[Spec], new: Sequence[Spec]) -> list[Diagnostic]:
    """The changes by op name, with each op's breaking ones first."""
    before, after = Library(old), Library(new)
    changes = [*compare_versions(before, after)]
    for match in match_ops(before, after):
        changes += map(match.judge, compare_ops(match.old, match.new))
    return changes


def compare_ops(old: Version | None, new: Version | None) -> list[Diagnostic]:
    """The breaking changes first."""
    if old is not None and new is not None:
        found = set(_compare(Pair(old, new)))
        return sorted(found, key=lambda item: (item.severity, item))
    sides = ((old, "removed"), (new, "added"))
    return [
        change(side.spec, ["name"], f"op-{verb}", f"the op was {verb}")
        for side, verb in sides
        if side is not None
    ]


def _compare(pair: Pair) -> Iterator[Diagnostic]:
    yield from _names(pair)
    yield from compare_entries(pair)
    yield from compare_attr_values(pair)
    yield from compare_tensors(pair)
    yield from compare_parameters(pair)
    yield from compare_stated_rules(pair)
    yield from _behaviour(pair)
    yield from compare_backends(pair)
    yield from compare_gradients(pair)
    yield from _deprecation(pair)
    results = list(compare_examples(pair))
    yield from results
    yield from _prose(pair, with_examples=not results)


def _names(pair: Pair) -> Iterator[Diagnostic]:
    old, new = pair.old.names, pair.new.names
    for what, before, after in (
        ("function", old.function, new.function),
        ("class", old.node_class, new.node_class),
    ):
        if before != after:
            message = f"the {what} {before} was renamed to {after}"
            yield pair.change(["python_name"], "op-renamed", message)


def _behaviour(pair: Pair) -> Iterator[Diagnostic]:
    old, new = pair.old.op, pair.new.op
    if old.kernel and not new.kernel:
        message = "the kernel was removed, so calls raise UnimplementedError"
        yield pair.change(["name"], "kernel-removed", message)
    elif new.kernel and not old.kernel:
        yield pair.change(["kernel"], "kernel-added", "the op now has a kernel")
    if old.tests != new.tests:
        yield pair.change(["tests"], "tests-changed", "the drawn tests changed")
    if old.has_state != new.has_state:
        message = f"the op is {'now' if new.has_state else 'no longer'} stateful"
        yield pair.change(["stateful"], "state-changed", message)
    rules = {"role": "role-changed", "shape_function": "shape-rule-changed"}
    if old.kernel and new.kernel:
        rules["kernel"] = "kernel-changed"
    for key, rule in rules.items():
        before, after = getattr(old, key) or "none", getattr(new, key) or "none"
        # A link that only moved still leads to the same function.
        if before != after and current_reference(before) != current_reference(after):
            yield pair.change([key], rule, f"{key} changed from {before} to {after}")


def _deprecation(pair: Pair) -> Iterator[Diagnostic]:
    old, new = pair.old.op.deprecated, pair.new.op.deprecated
    if new is not None and old is None:
        message = f"the op is now deprecated{': ' if new.note else ''}{new.note}"
        yield pair.change(["deprecated"], "op-deprecated", message)
    elif new != old:
        message = "the deprecation changed" if new else "the op is no longer deprecated"
        yield pair.change(["deprecated"], "deprecation-changed", message)
    for before, after in pair.attrs.items():
        was, now = pair.old.attrs[before].deprecated, pair.new.attrs[after].deprecated
        at = ("attrs", after, "deprecated")
        if now is not None and was is None:
            message = f"attr {after} is now deprecated{': ' if now else ''}{now}"
            yield pair.change(at, "attr-deprecated", message)
        elif now != was:
            verb = (
                "is no longer deprecated" if now is None else "has another deprecation"
            )
            yield pair.change(at, "deprecation-changed", f"attr {after} {verb}")


def _prose(pair: Pair, with_examples: bool) -> Iterator[Diagnostic]:
    docs = ["summary", "description", *(["examples"] if with_examples else [])]
    for rule, op_keys, entry_key in (
        ("docs-changed", docs, "doc"),
        ("metadata-changed", ["metadata"], "metadata"),
    ):
        old, new = pair.old.op, pair.new.op
        parts: list[tuple[str, ...]] = [
            (key,) for key in op_keys if getattr(old, key) != getattr(new, key)
        ]
        for section in ("inputs", "outputs", "attrs"):
            before, after = getattr(old, section), getattr(new, section)
            matched = {n: n for n in before if n in after} | pair.section(section)
            parts += [
                (section, b, entry_key)
                for a, b in matched.items()
                if getattr(before[a], entry_key) != getattr(after[b], entry_key)
            ]
        if parts:
            message = f"{', '.join(map('.'.join, parts))} changed"
            yield pair.change(parts[0], rule, message)
