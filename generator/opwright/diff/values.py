"""The values that an op's attrs take: types, defaults, choices and minimums."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from opwright_runtime import dtypes
from opwright_runtime.attr_types import Attr, Func, value_key

from ..diagnostics import Diagnostic
from ..spec.document import Location
from .pairing import Pair

Choices: TypeAlias = Sequence[Any] | None
"""None allows anything."""


class Range(NamedTuple):
    """The values that an attr allows, or the lengths that it allows a list."""

    least: float
    choices: Choices

    @classmethod
    def of_value(cls, attr: Attr) -> "Range":
        return cls(-math.inf if attr.minimum is None else attr.minimum, attr.choices)

    @classmethod
    def of_length(cls, attr: Attr) -> "Range":
        """`attr` is a list, or counts the tensors of one."""
        return cls(max(attr.minimum or 0, 0), None if attr.is_list else attr.choices)


def compare_attr_values(pair: Pair) -> Iterator[Diagnostic]:
    for before, after in pair.attrs.items():
        if before in pair.old.op.inferred and after in pair.new.op.inferred:
            continue  # it is compared as the dtype of its inputs
        old, new = pair.old.attrs[before], pair.new.attrs[after]
        at, label = ("attrs", after), f"attr {after}"
        if old.type != new.type:
            message = f"the type of {label} changed from {old.type} to {new.type}"
            yield pair.change((*at, "type"), "type-changed", message)
            continue
        if pair.attrs.get(old.dtype or "", old.dtype) != new.dtype:
            message = f"{label} now takes its dtype from attr {new.dtype}"
            if new.dtype is None:
                message = f"{label} no longer takes its dtype from attr {old.dtype}"
            yield pair.change((*at, "dtype"), "type-changed", message)
        both_optional = not (old.required or new.required)
        if both_optional and value_key(old.default) != value_key(new.default):
            yield default_change(pair, old, new)
        yield from compare_choices(pair, at, label, old.choices, new.choices)
        yield from compare_kernel_dtypes(pair, at, label, old, new)
        if old.is_list:
            ranges = Range.of_length(old), Range.of_length(new)
            yield from compare_minimums(pair, at, f"length of {label}", *ranges)
        else:
            ranges = Range.of_value(old), Range.of_value(new)
            yield from compare_minimums(pair, at, f"value of {label}", *ranges)


def default_change(pair: Pair, old: Attr, new: Attr) -> Diagnostic:
    before, after = ("none" if a.required else show(a.default) for a in (old, new))
    message = f"the default of attr {new.name} changed from {before} to {after}"
    return pair.change(("attrs", new.name, "default"), "default-changed", message)


def compare_choices(
    pair: Pair, at: Location, label: str, old: Choices, new: Choices
) -> Iterator[Diagnostic]:
    at = (*at, "choices")
    if lost := _beyond(old, new):
        yield pair.change(at, "choices-narrowed", f"{label} no longer takes {lost}")
    if gained := _beyond(new, old):
        yield pair.change(at, "choices-widened", f"{label} now also takes {gained}")


def compare_kernel_dtypes(
    pair: Pair, at: Location, label: str, old: Attr, new: Attr
) -> Iterator[Diagnostic]:
    if not (pair.old.op.kernel and pair.new.op.kernel):
        return
    # A dtype that only one side offers is a change of choices.
    offered = _common(old.choices, new.choices)
    before, after = (_common(offered, attr.kernel_dtypes) for attr in (old, new))
    at = (*at, "kernel_dtypes")
    if lost := _beyond(before, after):
        message = f"for {label}, the kernel no longer handles {lost}"
        yield pair.change(at, "kernel-dtypes-narrowed", message)
    if gained := _beyond(after, before):
        message = f"for {label}, the kernel now also handles {gained}"
        yield pair.change(at, "kernel-dtypes-widened", message)


def compare_minimums(
    pair: Pair, at: Location, subject: str, old: Range, new: Range
) -> Iterator[Diagnostic]:
    was, now = old.least, new.least
    # Beside choices a minimum says nothing. It only matters by ruling one of them out.
    if old.choices is not None:
        if new.choices is not None or now == -math.inf:
            return
        was = min(*old.choices, now)
    elif new.choices is not None:
        if was == -math.inf:
            return
        now = min(*new.choices, was)
    if was != now:
        before, after = ("none" if v == -math.inf else show(v) for v in (was, now))
        rule = "minimum-raised" if now > was else "minimum-lowered"
        message = f"the minimum {subject} changed from {before} to {after}"
        yield pair.change((*at, "minimum"), rule, message)


def show(value: object) -> str:
    """A stored value, much as a spec writes it."""
    if isinstance(value, np.ndarray):
        return f"{dtypes.name_of(value.dtype)} {value.tolist()}"
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(show, value))}]"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return repr(value.name if isinstance(value, Func) else value)


def _common(first: Choices, second: Choices) -> Choices:
    if first is None or second is None:
        return second if first is None else first
    wanted = set(second)
    return [item for item in first if item in wanted]


def _beyond(choices: Choices, others: Choices) -> str:
    """Words for what `choices` allows and `others` doesn't; empty for nothing."""
    if others is None:
        return ""
    if choices is None:
        return f"values other than {show(others)}"
    known = set(others)
    return ", ".join(show(item) for item in choices if item not in known)
