"""The values that an op's attrs take: types, defaults, choices and bounds."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from opwright_runtime.arrays import dtypes
from opwright_runtime.attr_types import Func, value_key
from opwright_runtime.model.attr import Attr

from ..diagnostics import Diagnostic
from ..spec.document import Location
from .checks import Finding
from .pairing import Pair, is_widened

Choices: TypeAlias = Sequence[Any] | None
"""None allows anything."""


class End(NamedTuple):
    """One end of a range. An upper end is negated, so the greater is always stricter."""

    bound: float = -math.inf
    is_exclusive: bool = False

    @classmethod
    def of(
        cls, closed: float | None, open: float | None, sign: int, whole: bool
    ) -> "End":
        ends = [cls() if closed is None else cls(sign * closed)]
        if open is not None:
            ends.append(cls(sign * open + 1) if whole else cls(sign * open, True))
        return max(ends)

    def show(self, sign: int) -> str:
        if self.bound == -math.inf:
            return "none"
        return show(sign * self.bound) + (" (exclusive)" if self.is_exclusive else "")


class Range(NamedTuple):
    """The values that an attr allows, or the lengths that it allows a list."""

    least: End
    most: End
    choices: Choices

    @classmethod
    def of_value(cls, attr: Attr) -> "Range":
        bounds, whole = attr.bounds, attr.type == "int" or attr.is_list
        least = End.of(bounds.minimum, bounds.exclusive_minimum, 1, whole)
        most = End.of(bounds.maximum, bounds.exclusive_maximum, -1, whole)
        return cls(least, most, attr.choices)

    @classmethod
    def of_length(cls, attr: Attr) -> "Range":
        """`attr` is a list, or counts the tensors of one."""
        if attr.length is not None:
            return cls(End(attr.length), End(-attr.length), None)
        least, most, choices = cls.of_value(attr)
        return cls(max(least, End(0)), most, None if attr.is_list else choices)


def compare_attr_values(pair: Pair) -> Iterator[Diagnostic]:
    for before, after in pair.attrs.items():
        if before in pair.old.op.inferred and after in pair.new.op.inferred:
            continue  # it is compared as the dtype of its inputs
        old, new = pair.old.attrs[before], pair.new.attrs[after]
        at, label = ("attrs", after), f"attr {after}"
        if old.type != new.type:
            message = f"the type of {label} changed from {old.type} to {new.type}"
            rule = "type-widened" if is_widened(old, new) else "type-changed"
            yield pair.change((*at, "type"), rule, message)
            if not is_widened(old, new):
                continue
        if pair.attrs.get(old.dtype or "", old.dtype) != new.dtype:
            message = f"{label} now takes its dtype from attr {new.dtype}"
            if new.dtype is None:
                message = f"{label} no longer takes its dtype from attr {old.dtype}"
            yield pair.change((*at, "dtype"), "type-changed", message)
        both_optional = not (old.required or new.required)
        # A float's default of 1 is stored as 1.0, and a number's as it is written.
        same = value_key(old.default) == value_key(new.default) or (
            old.item_type == "float"
            and old.type != new.type
            and old.default == new.default
        )
        if both_optional and not same:
            yield default_change(pair, old, new)
        yield from compare_choices(pair, at, label, old.choices, new.choices)
        yield from compare_kernel_dtypes(pair, at, label, old, new)
        if old.is_list:
            ranges = Range.of_length(old), Range.of_length(new)
            yield from compare_ranges(pair, at, f"length of {label}", *ranges)
        else:
            ranges = Range.of_value(old), Range.of_value(new)
            yield from compare_ranges(pair, at, f"value of {label}", *ranges)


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


def compare_ranges(
    pair: Pair, at: Location, label: str, old: Range, new: Range
) -> Iterator[Diagnostic]:
    for key, sign, was, now, verbs in (
        ("minimum", 1, old.least, new.least, ("lowered", "raised")),
        ("maximum", -1, old.most, new.most, ("raised", "lowered")),
    ):
        # Beside choices a bound says nothing. It only matters by ruling one of them out.
        if old.choices is not None:
            if new.choices is not None or now == End():
                continue
            was = min(now, *(End(sign * choice) for choice in old.choices))
        elif new.choices is not None:
            if was == End():
                continue
            now = min(was, *(End(sign * choice) for choice in new.choices))
        is_implied = pair.forward is not None and (
            Finding("attrs", (*at, key)) not in pair.forward
        )
        if now < was or (now > was and not is_implied):
            message = (
                f"the {key} {label} changed from {was.show(sign)} to {now.show(sign)}"
            )
            yield pair.change((*at, key), f"{key}-{verbs[now > was]}", message)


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
    """Describes the values that only `choices` allows; empty if there are none."""
    if others is None:
        return ""
    if choices is None:
        return f"values other than {show(others)}"
    known = set(others)
    return ", ".join(show(item) for item in choices if item not in known)
