"""Lists every change between two libraries."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..config import Config
from ..diagnostics import Diagnostic
from ..spec.source import Spec
from ..upgrade.moved import current_reference
from .backends import compare_backends
from .entries import compare_entries
from .examples import compare_examples
from .gradients import compare_gradients
from .pairing import Pair
from .parameters import Operators, compare_operators, compare_parameters
from .rules import change
from .saved_graphs import compare_saved_graphs
from .side import Side
from .stated import compare_stated_rules
from .tensors import compare_tensors
from .values import compare_attr_values
from .versions import Library, compare_versions, match_ops


def compare_libraries(
    old: Sequence[Spec], new: Sequence[Spec], config: Config, operators: Operators
) -> list[Diagnostic]:
    """The changes by op name, with each op's breaking ones first."""
    before, after = Library(old, config), Library(new, config)
    changes = [*compare_versions(before, after)]
    for match in match_ops(before, after):
        # Only the newest version has operators.
        sides = filter(None, (match.old, match.new))
        shown = operators if all(side.view.is_newest for side in sides) else {}
        changes += map(match.judge, compare_ops(match.old, match.new, shown))
    return changes


def compare_ops(
    old: Side | None, new: Side | None, operators: Operators
) -> list[Diagnostic]:
    """The breaking changes first."""
    if old is not None and new is not None:
        found = set(_compare(Pair(old, new), operators))
    else:
        found = {
            change(side.spec, ["name"], f"op-{verb}", f"the op was {verb}")
            for side, verb in ((old, "removed"), (new, "added"))
            if side is not None
        }
    if old is not None and old.op.private:
        found = {*map(_without_callers, found)}
    return sorted(found, key=lambda item: (item.severity, item))


def _without_callers(item: Diagnostic) -> Diagnostic:
    if item.severity != "breaking":
        return item
    message = f"{item.message}, but no caller could use the private op"
    return replace(item, severity="compatible", message=message)


def _compare(pair: Pair, operators: Operators) -> Iterator[Diagnostic]:
    yield from _names(pair)
    yield from compare_entries(pair)
    yield from compare_attr_values(pair)
    yield from compare_tensors(pair)
    yield from compare_parameters(pair)
    yield from compare_operators(pair, operators)
    yield from compare_saved_graphs(pair)
    yield from compare_stated_rules(pair)
    yield from _behaviour(pair)
    yield from _outputs(pair)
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
    if old.benchmarks != new.benchmarks:
        yield pair.change(["benchmarks"], "tests-changed", "the benchmarks changed")
    if old.has_state != new.has_state:
        message = f"the op is {'now' if new.has_state else 'no longer'} stateful"
        yield pair.change(["stateful"], "state-changed", message)
    if old.random != new.random:
        message = f"the op is {'now' if new.random else 'no longer'} random"
        # Passes leave a stateful op alone already, so it only gains a keyword.
        rule = "kernel-changed" if new.random and old.has_state else "state-changed"
        yield pair.change(["random"], rule, message)
    if old.private != new.private:
        state = "private" if new.private else "public"
        yield pair.change(["private"], f"op-became-{state}", f"the op is now {state}")
    has_kernels = old.kernel and new.kernel
    for key in ("role", "autocast", *(("kernel", "arrays") if has_kernels else ())):
        before, after = getattr(old, key) or "none", getattr(new, key) or "none"
        # A link that only moved still leads to the same function.
        if before != after and current_reference(before) != current_reference(after):
            message = f"{key} changed from {before} to {after}"
            yield pair.change([key], f"{key}-changed", message)


def _outputs(pair: Pair) -> Iterator[Diagnostic]:
    for before, after in pair.outputs.items():
        old, new = pair.old.op.outputs[before], pair.new.op.outputs[after]
        if old.saved != new.saved:
            rule = "output-became-saved" if new.saved else "output-added"
            verb = "no longer return" if new.saved else "now return"
            message = f"the op's functions {verb} output {after}"
            yield pair.change(("outputs", after, "saved"), rule, message)
        if pair.inputs.get(old.layout or "", old.layout) != new.layout:
            was, now = old.layout or "none", new.layout or "none"
            message = f"the layout of output {after} changed from {was} to {now}"
            yield pair.change(("outputs", after, "layout"), "layout-changed", message)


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
    sides = pair.old, pair.new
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
        had, has = ({c.message for c in s.spec.signature.requires} for s in sides)
        if rule == "docs-changed" and had - {""} != has - {""}:
            parts.append(("requires",))
        if parts:
            message = f"{', '.join(map('.'.join, parts))} changed"
            yield pair.change(parts[0], rule, message)
