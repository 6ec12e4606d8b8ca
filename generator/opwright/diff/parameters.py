"""How arguments are passed: their positions, their aliases, and which are mutable."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from ..diagnostics import Diagnostic
from ..resolve.view import OpView
from .pairing import Pair
from .side import Side

_Parameter = tuple[str, str]
"""A section and a name."""
Operators = Mapping[str, Callable[[OpView], Sequence[tuple[str, str, bool]] | None]]
"""For each target, the parameters of an op's operator in order; None if it has none.

Each has its section, its name, and whether it has a default.
"""


def compare_parameters(pair: Pair) -> Iterator[Diagnostic]:
    if pair.old.op.positional is not None or pair.new.op.positional is not None:
        yield from _positions(pair)
    for before, after in pair.attrs.items():
        yield from _aliases(pair, before, after)
    for before, after in pair.inputs.items():
        is_mutable = pair.new.op.inputs[after].mutable
        if pair.old.op.inputs[before].mutable != is_mutable:
            verb = "now" if is_mutable else "no longer"
            message = f"the op {verb} changes input {after} in place"
            yield pair.change(("inputs", after, "mutable"), "mutable-changed", message)


def compare_operators(pair: Pair, operators: Operators) -> Iterator[Diagnostic]:
    for target, parameters_of in operators.items():
        old, new = parameters_of(pair.old.view), parameters_of(pair.new.view)
        if old is None:
            continue
        if new is None:
            message = f"the target {target} now leaves the op out"
            yield pair.change(["name"], "operator-changed", message)
            continue
        moved = [(section, pair.section(section).get(name)) for section, name, _ in old]
        # A call may stop after the parameters that had no default.
        needed = [sum(not default for *_, default in side) for side in (old, new)]
        if moved != [each[:2] for each in new[: len(old)]] or needed[1] > needed[0]:
            was, now = (
                ", ".join(
                    name + ("=..." if default else "") for _, name, default in side
                )
                for side in (old, new)
            )
            message = f"the {target} operator took ({was}) and takes ({now})"
            yield pair.change(["name"], "operator-changed", message)


def _positions(pair: Pair) -> Iterator[Diagnostic]:
    old, new = _positional(pair.old), _positional(pair.new)
    moved = [(section, pair.section(section).get(name)) for section, name in old]
    was, now = (", ".join(name for _, name in side) for side in (old, new))
    message = f"the positional parameters were ({was}) and are ({now})"
    if moved != new[: len(moved)]:
        yield pair.change(["positional"], "positional-changed", message)
    elif len(new) > len(old):
        yield pair.change(["positional"], "positional-extended", message)
    for section in ("inputs", "attrs"):
        for before, after in pair.section(section).items():
            if pair.old.is_required(section, before) or pair.new.is_required(
                section, after
            ):
                continue
            had = not _precedes_required(pair.old, (section, before))
            has = not _precedes_required(pair.new, (section, after))
            if had != has:
                kind, need = section[:-1], "optional" if has else "required"
                verb = "no longer" if has else "now"
                message = f"{kind} {after} {verb} comes before a required parameter, so it is {need}"
                yield pair.change(["positional"], f"{kind}-became-{need}", message)


def _positional(side: Side) -> list[_Parameter]:
    op = side.op
    names = op.inputs if op.positional is None else op.positional
    return [("inputs" if name in op.inputs else "attrs", name) for name in names]


def _precedes_required(side: Side, parameter: _Parameter) -> bool:
    order = _positional(side)
    later = order[order.index(parameter) + 1 :] if parameter in order else []
    return any(side.is_required(*each) for each in later)


def _aliases(pair: Pair, before: str, after: str) -> Iterator[Diagnostic]:
    old, new = pair.old.attrs[before].aliases, pair.new.attrs[after].aliases
    at = ("attrs", after, "aliases")
    for alias in old:
        if alias not in (*new, pair.new.python_name("attrs", after)):
            message = f"attr {after} no longer takes the keyword {alias}"
            yield pair.change(at, "alias-removed", message)
    for alias in new:
        if alias not in (*old, pair.old.python_name("attrs", before)):
            message = f"attr {after} now also takes the keyword {alias}"
            yield pair.change(at, "alias-added", message)
