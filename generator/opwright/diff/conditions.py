"""What calls must meet beyond their shapes, and what outputs promise beyond theirs."""

from collections.abc import Iterator

from opwright_runtime.arrays import dtypes
from opwright_runtime.model.bounds import Bounds
from opwright_runtime.model.declarations import Require

from ..diagnostics import Diagnostic
from .algebra import FLOAT, INT, members
from .direction import Direction
from .pairing import Pair
from .proofs import follows

_UNDECIDED = "condition-undecided"


def compare_requires(
    pair: Pair, forward: Direction, back: Direction
) -> Iterator[Diagnostic]:
    gained, lost = _unproved(forward), _unproved(back)
    before = " and ".join(f"`{each.that}`" for each in lost.values())
    for index, condition in gained.items():
        now, lets = f"`{condition.that}`", pair.changed_lets(condition.that)
        rule, message = "condition-narrowed", f"calls must now meet {now}{lets}"
        if error := forward.refusal(condition):
            message += f", so one that worked fails: {error.message}"
        elif lost:
            rule = _UNDECIDED
            message = f"can't decide whether {now} is narrower than {before}{lets}"
        yield pair.change(("requires", index), rule, message)
    if lost and not gained:
        lets = "".join({pair.changed_lets(each.that): None for each in lost.values()})
        message = f"calls no longer have to meet {before}{lets}"
        yield pair.change(("requires",), "condition-widened", message)
    yield from _errors(pair, forward)


def _requires(direction: Direction) -> list[Require]:
    return [*direction.target.version.spec.signature.rules.requires]


def _unproved(direction: Direction) -> dict[int, Require]:
    """The target's conditions that the source's calls may fail, by position."""
    return {
        index: each
        for index, each in enumerate(_requires(direction))
        if not direction.proves(direction.target.condition(each.that))
    }


def _errors(pair: Pair, forward: Direction) -> Iterator[Diagnostic]:
    """How a call that fails a condition is told so."""
    algebra = forward.algebra
    earlier = [
        (old, part)
        for old in pair.old.spec.signature.rules.requires
        for part in members("and", forward.source.condition(old.that))
    ]
    for index, new in enumerate(_requires(forward)):
        parts = members("and", forward.target.condition(new.that))
        same = [old for old, part in earlier if part in parts]
        if same and all(old.message != new.message for old in same):
            message = f"the message of `{new.that}` changed"
            yield pair.change(("requires", index, "else"), "docs-changed", message)
        for part in parts:
            kin = [old for old, other in earlier if other is part] or [
                old
                for old, other in earlier
                if old.raises != new.raises
                and not follows(algebra, part, [])
                and (follows(algebra, part, [other]) or follows(algebra, other, [part]))
            ]
            if kin and all(old.raises != new.raises for old in kin):
                message = (
                    f"`{new.that}` raises {new.raises}, and no longer {kin[0].raises}"
                )
                yield pair.change(
                    ("requires", index, "raises"), "error-changed", message
                )


def compare_values(
    pair: Pair, forward: Direction, back: Direction
) -> Iterator[Diagnostic]:
    for old, new in forward.args("inputs"):
        gained = _unproved_bounds(forward, old.name, new.name)
        lost = _unproved_bounds(back, new.name, old.name)
        was, now = ((arg.values or Bounds()).describe() or "any" for arg in (old, new))
        message = f"the values of input {new.name} were {was} and are {now}"
        message += pair.changed_lets(*(new.values or ()))
        at = ("inputs", new.name, "values")
        if gained - lost:
            yield pair.change(at, "values-narrowed", message)
        elif gained:
            message = f"can't decide whether they are fewer: {message}"
            yield pair.change(at, _UNDECIDED, message)
        elif lost:
            yield pair.change(at, "values-widened", message)


def _unproved_bounds(direction: Direction, own: str, other: str) -> set[str]:
    """The ends, of minimum and maximum, at which the target may take fewer values."""
    source, target = direction.source, direction.target
    names = source.version.dtypes(source.version.op.inputs[own])
    is_whole = names and all(dtypes.kind_of(name) == "int" for name in names)
    element = direction.algebra.term("element", own, kind=INT if is_whole else FLOAT)
    given, asked = (
        dict(side.within(element, side.version.args["inputs"][name].values or Bounds()))
        for side, name in ((source, own), (target, other))
    )
    return {
        key.removeprefix("exclusive_")
        for key, goal in asked.items()
        if not direction.proves(goal, *given.values())
    }


def compare_when(pair: Pair, forward: Direction) -> Iterator[Diagnostic]:
    for old, new in forward.args("outputs"):
        if not (old.optional and new.optional) or old.when is new.when is None:
            continue
        was, now = (
            f"when `{a.when}`" if a.when else "at the kernel's will" for a in (old, new)
        )
        message = f"output {new.name} existed {was}, and exists {now}"
        message += pair.changed_lets(new.when)
        if old.when is None or new.when is None:
            kept, no_more = False, new.when is None
        else:
            before = forward.algebra.truth(forward.source.read(old.when))
            after = forward.algebra.truth(forward.target.read(new.when))
            kept, no_more = forward.proves(after, before), forward.proves(before, after)
        at = ("outputs", new.name, "when")
        if kept != no_more:
            yield pair.change(at, "when-widened" if kept else "when-narrowed", message)
        elif not kept:
            message = f"can't decide whether it exists in fewer calls: {message}"
            yield pair.change(at, _UNDECIDED, message)


def compare_dynamic(pair: Pair, forward: Direction) -> Iterator[Diagnostic]:
    source, target = forward.source, forward.target
    earlier = {
        source.item(name): most
        for name, most in pair.old.spec.signature.rules.dynamic.items()
    }
    for name, now in pair.new.spec.signature.rules.dynamic.items():
        if target.item(name) not in earlier:
            continue  # it counts as a change of its output's shape
        was = earlier[target.item(name)]
        if was is None or now is None:
            no_higher, no_lower = was is None, now is None
        else:
            sides = target.read(now), source.read(was)
            no_higher, no_lower = (
                forward.proves(forward.algebra.compare(symbol, *sides))
                for symbol in ("<=", ">=")
            )
        shown = ("none" if most is None else most for most in (was, now))
        message = "the maximum of size {} was {} and is {}".format(name, *shown)
        message += pair.changed_lets(now)
        at = ("dynamic", name, "maximum")
        if no_higher != no_lower:
            rule = "dynamic-size-narrowed" if no_higher else "dynamic-size-widened"
            yield pair.change(at, rule, message)
        elif not no_higher:
            message = f"can't decide whether it is higher: {message}"
            yield pair.change(at, _UNDECIDED, message)
