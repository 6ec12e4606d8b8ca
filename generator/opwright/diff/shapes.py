"""The shapes that an op's rules accept and promise.

A trial that fails shows a break. Trials that pass only settle rules that treat all sizes
alike; any other rule has to be the same on both sides, or is left undecided.
"""

from collections.abc import Iterator

from opwright_runtime.arrays.sizes import PLAIN_SIZES
from opwright_runtime.errors import OpError
from opwright_runtime.model.declarations import (
    LEADING_AXES,
    Cases,
    ShapeRule,
    format_rule,
    run_name,
)
from opwright_runtime.model.operations import Operations
from opwright_runtime.model.signature import Arg
from opwright_runtime.model.trees import Tree, names_in, operands

from ..diagnostics import Diagnostic
from .alignment import Item, align
from .direction import Direction, Trial
from .pairing import Pair
from .trials import MAX_RANK
from .version import Version

_KEYS = ("shape", "shapes", "broadcasts_to")
_ENOUGH_TRIALS = 10
_UNIFORM = (
    *("+", "-", "*", "neg", "tuple", "flatten", "shape", "rank", "len", "sum", "prod"),
    *(
        "broadcast",
        "same",
        "absent",
        "normalize_axis",
        "remove",
        "index",
        "slice",
        "for",
    ),
)


def compare_input_shapes(
    pair: Pair, forward: Direction, back: Direction
) -> Iterator[Diagnostic]:
    args = {new.name: (old, new) for old, new in forward.args("inputs")}
    changed = [name for name, (old, new) in args.items() if _show(old) != _show(new)]
    refused = _refused(forward, only_valid=True)
    if refused:
        names, rule, words = refused, "shape-narrowed", "the inputs take fewer shapes"
    elif names := _refused(forward) or _unsettled_inputs(forward):
        rule, words = (
            "shape-undecided",
            "can't decide whether the inputs take fewer shapes",
        )
    else:
        known = back.names["inputs"]
        names = [known.get(n, n) for n in _refused(back)]
        rule, words = "shape-widened", "the inputs take more shapes"
    if not names:
        return
    shown = [name for name in args if name in names or name in changed]
    first = next((name for name in names if name in changed), (shown or [""])[0])
    changes = "; ".join(f"{name} {_change(pair, *args[name])}" for name in shown)
    key = _key(args[first][1]) if first else ""
    yield pair.change(("inputs", first, key), rule, f"{words}: {changes}".rstrip(": "))


def compare_output_shapes(pair: Pair, forward: Direction) -> Iterator[Diagnostic]:
    for old, new in forward.args("outputs"):
        at, subject = (
            "outputs",
            new.name,
            _key(new),
        ), f"the shape of output {new.name}"
        message = f"{subject} {_change(pair, old, new)}"
        conflicts = [t for t in forward.trials if _conflict(t, old, new)]
        if any(t.is_valid for t in conflicts) or _contradicts(forward, old, new):
            if _show(old) == _show(new) and not pair.changed_lets(new):
                message = f"{subject}, {_show(new)}, has another source"
            yield pair.change(at, "output-shape-changed", message)
        elif conflicts or not _is_settled(forward, old, new):
            message = f"can't decide whether it is the same: {message}"
            yield pair.change(at, "shape-undecided", message)
        elif _show(old) != _show(new):
            yield pair.change(at, "shape-rule-changed", message)


def _refused(direction: Direction, only_valid: bool = False) -> list[str]:
    """The inputs that the target blames for calls that fit the source's shapes."""
    return [
        *dict.fromkeys(
            getattr(trial.after, "argument", None) or ""
            for trial in direction.trials
            if isinstance(trial.after, OpError) and (trial.is_valid or not only_valid)
        )
    ]


def _unsettled_inputs(direction: Direction) -> list[str]:
    return [
        b.name
        for a, b in direction.args("inputs")
        if not _is_settled(direction, a, b, True)
    ]


def _conflict(trial: Trial, old: Arg, new: Arg) -> bool:
    if isinstance(trial.after, OpError):
        return False
    pairs = zip(
        trial.before.get(old.name, ()), trial.after.get(new.name, ()), strict=False
    )
    may_equal = Operations(PLAIN_SIZES).may_equal
    return not all(may_equal(*each) for each in pairs)


def _contradicts(direction: Direction, old: Arg, new: Arg) -> bool:
    """What no trial shows: a size that became the kernel's, or differs beside an unknown."""
    source, target = direction.source, direction.target
    if isinstance(old.shape, Cases) or isinstance(new.shape, Cases):
        return False
    for item, there in align(new.shape, old.shape):
        if there is None or _is_blank(there) or _is_blank(item):
            continue
        if target.version.is_dynamic(item) and source.version.is_given(there):
            return True
        is_comparable = type(item) is type(there) is int
        if is_comparable and source.item(there) is not target.item(item):
            return True
    return False


def _is_settled(
    direction: Direction, old: Arg, new: Arg, is_input: bool = False
) -> bool:
    """Whether trials that pass speak for all calls."""
    source, target = direction.source, direction.target
    uniform = all(_is_uniform(source.version, getattr(old, key)) for key in _KEYS)
    for key in _KEYS:
        before, after = getattr(old, key), target.chosen(getattr(new, key))
        if after is None or source.shape(before) is target.shape(after):
            continue
        if not is_input and old.shape is None and old.shapes is None:
            continue  # an output that only says more
        if not is_input and _has_unknown_rank(source.version, old):
            return False  # a trial gives it no shape to compare
        if len(direction.trials) < _ENOUGH_TRIALS:
            return False
        if uniform and _is_uniform(target.version, after):
            continue
        if not _items_are_settled(direction, before, after, is_input):
            return False
    return True


def _has_unknown_rank(version: Version, output: Arg) -> bool:
    inputs = version.spec.signature.inputs
    return LEADING_AXES in version.texts(output) and not any(
        LEADING_AXES in version.texts(arg) for arg in inputs
    )


def _items_are_settled(
    direction: Direction, old: ShapeRule | None, new: ShapeRule, is_input: bool
) -> bool:
    source, target = direction.source, direction.target
    if isinstance(old, Cases) and isinstance(new, Cases):
        return source.read(old.by) is target.read(new.by) and all(
            _items_are_settled(direction, case, new.cases[key], is_input)
            for key, case in old.cases.items()
            if key in new.cases
        )
    if source.shape(old) is target.shape(new):
        return True
    if old is None or isinstance(old, str | Cases) or isinstance(new, str | Cases):
        return False
    for item, there in align(new, old):
        if _is_blank(item):
            continue
        if there is None:
            return False
        says_more = not is_input and (
            _is_blank(there) or source.version.is_dynamic(there)
        )
        if not (
            says_more
            or source.item(there) is target.item(item)
            or (
                _is_uniform(source.version, [there])
                and _is_uniform(target.version, [item])
            )
        ):
            return False
    return True


def _is_uniform(version: Version, rule: ShapeRule | None) -> bool:
    """Whether a rule has no threshold or branch that drawn calls could miss."""
    if rule is None:
        return True
    if isinstance(rule, Cases):
        cases = all(_is_uniform(version, case) for case in rule.cases.values())
        return cases and _is_uniform(version, rule.by)
    lets = version.spec.signature.lets
    for item in [rule] if isinstance(rule, str) else rule:
        tree = version.tree(run_name(item) or item)
        names = names_in(tree, lets)
        if tree not in version.op.dynamic and {*names} & {*version.op.dynamic}:
            return False
        if not all(
            map(_is_uniform_tree, [tree, *(lets[n] for n in names if n in lets)])
        ):
            return False
    return True


def _is_uniform_tree(tree: Tree) -> bool:
    if not isinstance(tree, tuple):
        return True
    if tree[0] in ("index", "slice") and any(
        type(part) is int and abs(part) >= MAX_RANK for part in tree[2:]
    ):
        return False
    has_filter = tree[0] == "for" and len(tree) > 4
    return (
        tree[0] in _UNIFORM
        and not has_filter
        and all(map(_is_uniform_tree, operands(tree)))
    )


def _is_blank(item: Item) -> bool:
    return not str(item).strip("_.")


def _key(arg: Arg) -> str:
    return next((key for key in _KEYS if getattr(arg, key) is not None), "shape")


def _change(pair: Pair, old: Arg, new: Arg) -> str:
    return f"was {_show(old)} and is {_show(new)}{pair.changed_lets(new)}"


def _show(arg: Arg) -> str:
    words = {"shape": "", "shapes": "", "broadcasts_to": "what broadcasts to "}
    rules = ((words[key], getattr(arg, key)) for key in _KEYS)
    shown = [start + format_rule(rule) for start, rule in rules if rule is not None]
    return " and ".join(shown) or "any shape"
