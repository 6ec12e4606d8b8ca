"""The dtypes and list lengths of an op's inputs and outputs.

Callers never see an inferred attr, so what counts is what it does to the arguments.
"""

from collections.abc import Callable, Iterator
from itertools import combinations

from opwright_runtime.model.attr import Attr

from ..diagnostics import Diagnostic
from ..spec.model import ArgSpec
from .literals import compare_number_dtypes, default_moves_literals
from .pairing import Pair
from .side import Side
from .values import (
    Range,
    compare_choices,
    compare_kernel_dtypes,
    compare_ranges,
    default_change,
)


def compare_tensors(pair: Pair) -> Iterator[Diagnostic]:
    yield from _references(pair)
    groups: dict[tuple[str, str], list[str]] = {}
    for before, after in pair.inputs.items():
        old, new = pair.old.op.inputs[before], pair.new.op.inputs[after]
        if pair.old.op.is_list(old) != pair.new.op.is_list(new):
            yield _list_change(pair, "inputs", after)
            continue
        groups.setdefault((old.dtype, new.dtype), []).append(after)
        yield from _length(pair, after, old, new)
    for (before, after), names in groups.items():
        yield from _input_dtypes(pair, before, after, names)
    yield from _ties(pair, "dtype", _dtype_source)
    yield from _ties(pair, "length", Side.length_attr)
    for before, after in pair.outputs.items():
        yield from _output(pair, before, after)


def _references(pair: Pair) -> Iterator[Diagnostic]:
    for section in ("inputs", "outputs"):
        old, new = getattr(pair.old.op, section), getattr(pair.new.op, section)
        for before, after in pair.section(section).items():
            if old[before].ref != new[after].ref:
                verb = "now" if new[after].ref else "no longer"
                message = f"{section[:-1]} {after} is {verb} a reference"
                yield pair.change((section, after), "type-changed", message)


def _list_change(pair: Pair, section: str, name: str) -> Diagnostic:
    is_list = pair.new.op.is_list(getattr(pair.new.op, section)[name])
    message = f"{section[:-1]} {name} is {'now' if is_list else 'no longer'} a list"
    return pair.change((section, name), "type-changed", message)


def _length(pair: Pair, name: str, old: ArgSpec, new: ArgSpec) -> Iterator[Diagnostic]:
    before, after = pair.old.length_attr(old), pair.new.length_attr(new)
    if before is None or after is None:
        return
    at, label = ("attrs", after), f"length of input {name}"
    attrs = pair.old.attrs[before], pair.new.attrs[after]
    was, now = map(Range.of_length, attrs)
    yield from compare_ranges(pair, at, label, was, now)
    yield from compare_choices(pair, at, f"the {label}", was.choices, now.choices)
    if old.count and new.count:
        yield from _count_attr(pair, name, *attrs)
    if bool(old.count) != bool(new.count) and _dtype_source(pair.old, old):
        rule, verb = (
            ("inputs-tied", "now") if new.count else ("inputs-untied", "no longer")
        )
        message = f"the tensors of input {name} {verb} need one dtype"
        yield pair.change(("inputs", name), rule, message)
        if not new.count:
            yield _untied_numbers(pair, [name])


def _untied_numbers(pair: Pair, names: list[str]) -> Diagnostic:
    message = (
        f"a Python number given for {' or '.join(names)} no longer takes the dtype "
        "of the array beside it"
    )
    return pair.change(("inputs", names[0]), "number-dtype-changed", message)


def _count_attr(pair: Pair, name: str, old: Attr, new: Attr) -> Iterator[Diagnostic]:
    if old.name != new.name:
        message = f"the count of input {name} was {old.name} and is {new.name}"
        yield pair.change(("inputs", name, "count"), "inference-changed", message)
    if old.default == new.default:
        return
    counted = [arg for arg in pair.old.op.inputs.values() if arg.count == old.name]
    if all(arg.optional for arg in counted):
        yield default_change(pair, old, new)
    else:
        message = f"attr {new.name} has another default, which no call uses"
        yield pair.change(("attrs", new.name), "inference-changed", message)


def _input_dtypes(
    pair: Pair, before: str, after: str, names: list[str]
) -> Iterator[Diagnostic]:
    old, new = _dtype_attr(pair.old, before), _dtype_attr(pair.new, after)
    label = f"input {', '.join(names)}"
    at = ("attrs", after) if after in pair.new.attrs else ("inputs", names[0])
    if before not in pair.old.attrs and after not in pair.new.attrs:
        if before != after:
            message = f"the dtype of {label} changed from {before} to {after}"
            yield pair.change((*at, "dtype"), "type-changed", message)
        return
    if after in pair.new.attrs:
        label = f"{after} ({label})"
    yield from compare_choices(pair, at, label, old.choices, new.choices)
    yield from compare_number_dtypes(pair, at, label, old, new)
    yield from compare_kernel_dtypes(pair, at, label, old, new)
    if before != after:
        message = f"the dtype of input {', '.join(names)} was {before} and is {after}"
        yield pair.change(("inputs", names[0], "dtype"), "inference-changed", message)
    if old.default == new.default:
        return
    if default_moves_literals(old, new) or not (old.required or new.required):
        yield default_change(pair, old, new)
    elif before == after:
        verb = "lost its" if new.required else "gained a"
        message = f"attr {after} {verb} default, and literals keep their dtypes"
        yield pair.change(at, "inference-changed", message)


def _dtype_attr(side: Side, dtype: str) -> Attr:
    """A fixed dtype is like an attr with one choice."""
    return side.attrs.get(dtype) or Attr(dtype, "dtype", choices=[dtype])


def _dtype_source(side: Side, arg: ArgSpec) -> str | None:
    """The attr that gives `arg` its dtype, if it can have several."""
    return None if _only_dtype(side, arg) else arg.dtype


def _only_dtype(side: Side, arg: ArgSpec) -> str | None:
    choices = side.dtypes(arg)
    return choices[0] if choices and len(choices) == 1 else None


def _ties(
    pair: Pair, what: str, source: Callable[[Side, ArgSpec], str | None]
) -> Iterator[Diagnostic]:
    old = {after: pair.old.op.inputs[before] for before, after in pair.inputs.items()}
    new = pair.new.op.inputs
    changed: dict[bool, dict[str, None]] = {True: {}, False: {}}
    for first, second in combinations(old, 2):
        was, now = (
            source(side, args[first]) == source(side, args[second])
            for side, args in ((pair.old, old), (pair.new, new))
        )
        tie = (pair.new, new[first]) if now else (pair.old, old[first])
        if what == "dtype" and source(pair.old, old[first]) is None:
            was = pair.old.dtypes(old[first]) == pair.old.dtypes(old[second])
        if was != now and source(*tie) is not None:
            changed[now] |= {first: None, second: None}
    for now, names in changed.items():
        if names:
            rule, verb = (
                ("inputs-tied", "now") if now else ("inputs-untied", "no longer")
            )
            message = f"inputs {', '.join(names)} {verb} need the same {what}"
            yield pair.change(("inputs", next(iter(names))), rule, message)
            if what == "dtype" and not now:
                yield _untied_numbers(pair, [*names])


def _output(pair: Pair, before: str, after: str) -> Iterator[Diagnostic]:
    old, new = pair.old.op.outputs[before], pair.new.op.outputs[after]
    at = ("outputs", after)
    if pair.old.op.is_list(old) != pair.new.op.is_list(new):
        yield _list_change(pair, "outputs", after)
        return
    message = f"the dtype of output {after} changed from {old.dtype} to {new.dtype}"
    if not _keeps_dtype(pair, old, new):
        if old.dtype == new.dtype:
            message = f"the dtype of output {after}, {new.dtype}, has another source"
        yield pair.change((*at, "dtype"), "type-changed", message)
    elif old.dtype != new.dtype:
        yield pair.change((*at, "dtype"), "inference-changed", message)
    was, now = pair.old.length_attr(old), pair.new.length_attr(new)
    if (old.count or new.count) and not _same_source(pair, was, now):
        message = f"the length of output {after} was {was} and is {now}"
        yield pair.change((*at, "count"), "type-changed", message)


def _keeps_dtype(pair: Pair, old: ArgSpec, new: ArgSpec) -> bool:
    """Whether each call that worked gets an output of the same dtype."""
    only = _only_dtype(pair.old, old)
    if _same_source(pair, old.dtype, new.dtype):
        return True
    if only is None:  # the output follows an input, whose dtype may now be fixed
        return any(
            pair.old.op.inputs[before].dtype == old.dtype
            and pair.new.op.inputs[after].dtype == new.dtype
            for before, after in pair.inputs.items()
        )
    if new.dtype in pair.unpaired(pair.new, "attrs"):
        return bool(pair.new.attrs[new.dtype].default == only)
    return _only_dtype(pair.new, new) == only or any(
        pair.new.op.inputs[after].dtype == new.dtype
        and _only_dtype(pair.old, pair.old.op.inputs[before]) == only
        for before, after in pair.inputs.items()
    )


def _same_source(pair: Pair, before: str | None, after: str | None) -> bool:
    """Whether the same argument of a call sets the old attr and the new one."""
    if before is None or before not in pair.old.attrs or after not in pair.new.attrs:
        return before == after and after not in {*pair.old.attrs, *pair.new.attrs}
    if before not in pair.old.op.inferred:
        return pair.attrs.get(before, before) == after
    old, new = pair.old.op.inputs, pair.new.op.inputs
    return any(
        before in (old[a].dtype, old[a].count) and after in (new[b].dtype, new[b].count)
        for a, b in pair.inputs.items()
    )
