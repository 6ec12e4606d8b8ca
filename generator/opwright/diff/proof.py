"""Tries to show that what one spec accepts and promises, another does too.

Each step is a simple reason that holds for every call. What no reason covers is a doubt.
"""

from collections.abc import Iterator
from copy import copy
from itertools import combinations, product
from typing import Any, NamedTuple

from opwright_runtime.arrays import dtypes
from opwright_runtime.model import expressions as e
from opwright_runtime.model import patterns as p
from opwright_runtime.model.arg import Arg
from opwright_runtime.model.bounds import Bounds
from opwright_runtime.model.expressions import Constant, Expr

from ..spec.source import Spec
from .checks import INVALID, Check, checks_of
from .implication import Facts
from .reading import ANY_SHAPE, Names, Reading, Split, Undecidable
from .terms import FALSE, TRUE, UNKNOWN, Assumptions, Axis, Terms, axes_of, is_known

_MAX_CASES = 256


class Finding(NamedTuple):
    """A doubt, or a harmless change. `at` is a key of the second spec."""

    kind: str
    at: tuple[Any, ...]


def prove(first: Spec, second: Spec, names: Names) -> set[Finding] | None:
    """None if the rules are too intricate. `names` lead from the second to the first."""
    is_renamed = any(a != b for part in names for a, b in part.items())
    if not is_renamed and _stated(first) == _stated(second):
        backends = first.op.backends
        pairs = product(backends, repeat=2)
        differing = (
            (a, b) for a, b in pairs if backends[b].when not in (None, backends[a].when)
        )
        return {Finding("backend", pair) for pair in differing}
    found: set[Finding] = set()
    pending: list[Assumptions] = [{}]
    for assumptions in pending:
        try:
            found.update([*_Proof(first, second, names, assumptions).findings()])
        except Split as split:
            pending += ({**assumptions, split.args: holds} for holds in (True, False))
            if len(pending) > _MAX_CASES:
                return None
        except Undecidable:
            return None
    return found


def _stated(spec: Spec) -> object:
    """All that the meaning of its rules rests on."""
    signature = spec.signature
    return (
        [vars(arg) for arg in (*signature.inputs, *signature.outputs)],
        [
            (a.name, a.param, a.type, a.axis_of, a.bounds, a.length)
            for a in signature.attrs.values()
        ],
        [(that, raises) for that, _, raises in signature.requires],
        (signature.lets, signature.dynamic, signature.independent),
        {name: each.when for name, each in spec.op.backends.items()},
    )


class _Proof:
    def __init__(
        self, first: Spec, second: Spec, names: Names, assumptions: Assumptions
    ) -> None:
        self._specs = first, second
        self._terms = terms = Terms(assumptions)
        old = first.signature
        own = (old.inputs, old.outputs, old.passed)
        same = Names(*({each.name: each.name for each in part} for part in own))
        self._old = Reading(old, old, same, terms)
        self._new = Reading(second.signature, old, names, terms)
        self._old.learn_attrs()
        self._old.choose_cases()
        self._without_shapes = copy(terms)
        self._old.learn_shapes()
        self._checks = [*checks_of(self._old)]
        self._facts = Facts(terms, [check.condition for check in self._checks])

    def findings(self) -> Iterator[Finding]:
        old, new = self._old, self._new
        outputs = {arg.name: arg for arg in old.signature.outputs}
        if self._has_no_calls():
            return
        new.choose_cases()
        yield from self._conditions()
        if any(new.is_given(arg) and not case for arg, case in new.shapes.items()):
            return  # it refuses all these calls
        for arg, theirs in new.inputs.items():
            if arg.values is not None and not self._keeps_values(theirs, arg):
                yield Finding("values", ("inputs", arg.name, "values"))
        for arg in new.signature.outputs:
            if arg.name in new.names.outputs:
                yield from self._output(outputs[new.names.outputs[arg.name]], arg)
        yield from self._dynamic_sizes()
        yield from self._independent()
        yield from self._backends()

    def _has_no_calls(self) -> bool:
        old = self._old
        rules = (a.shape for a in old.signature.outputs if not (a.when or a.is_list))
        if any(rule and not old.case_of(rule) for rule in rules):
            return True
        return any(
            condition == FALSE and (at[0] == "requires" or at[2] == "shape")
            for at, condition, _ in self._checks
        )

    def _conditions(self) -> Iterator[Finding]:
        kept: list[tuple[int, Check]] = []
        for check in checks_of(self._new):
            if not self._facts.holds(check.condition):
                yield Finding(str(check.at[0]), check.at)
            elif not self._facts.implies(TRUE, check.condition):
                kept.append((self._facts.source(check.condition) or 0, check))
            elif self._was_a_pattern(check):
                kept.append((-1, check))
        for source, check in kept:
            if check.raises != (
                self._checks[source].raises if source >= 0 else INVALID
            ):
                yield Finding("raises", check.at)
        for (source, check), (other_source, other) in combinations(kept, 2):
            if source <= other_source:
                continue
            if check.raises != other.raises:
                yield Finding("raises-first", check.at)
            elif other_source >= 0 and (
                check.at[0] == self._checks[other_source].at[0] == "requires"
                and any(self._terms.can_fail(c.condition) for c in (check, other))
            ):
                yield Finding("order", check.at)

    def _was_a_pattern(self, check: Check) -> bool:
        """Whether a new condition holds only since the old patterns made sure of it."""
        if check.at[0] != "requires":
            return False

        def stated(reading: Reading, that: Expr) -> Expr:
            return self._without_shapes.simplify(reading.expanded(that))

        old, new = self._old, self._new
        goal = stated(new, new.signature.requires[int(check.at[1])].that)
        conditions = old.signature.requires
        known = [stated(old, c.that) for c in conditions if c.raises == check.raises]
        return not Facts(self._without_shapes, known).holds(goal)

    def _keeps_values(self, before: Arg, after: Arg) -> bool:
        if before.values is None or after.values is None:
            return False
        old, new = before.values.map(self._old.term), after.values.map(self._new.term)
        if new.sorted > old.sorted or new.unique > old.unique:
            return False
        if old.also != new.also:
            is_limited = new.unique or any(new.given())
            if (old.also and is_limited) or self._terms.can_fail(new.also or TRUE):
                return False
        attr = self._old.signature.attrs.get(before.dtype)
        options = [before.dtype] if attr is None else attr.choices or ["float32"]
        is_whole = all(dtypes.kind_of(name) == "int" for name in options)
        had, has = ([*self._ends(each, is_whole)] for each in (old, new))
        return all(any(end.implies(wanted) for end in had) for wanted in has)

    def _ends(self, bounds: Bounds, is_whole: bool) -> Iterator["_End"]:
        for key, bound in bounds.given():
            sign, is_strict = 1 if "minimum" in key else -1, "exclusive" in key
            base, offset = _without_offset(bound)
            if is_whole and self._terms.is_int(bound):
                yield _End(sign, base, sign * offset + is_strict, False)
            else:
                yield _End(sign, base, sign * offset, is_strict)

    def _output(self, before: Arg, after: Arg) -> Iterator[Finding]:
        old, new, at = self._old, self._new, ("outputs", after.name)
        was = old.term(before.when) if before.when else TRUE
        now = new.term(after.when) if after.when else TRUE
        if before.optional and after.optional and not (before.when and after.when):
            if before.when or after.when:
                yield Finding("when-lost" if before.when else "when", (*at, "when"))
        elif was != now and before.when:
            if self._terms.can_fail(now) or not self._follows(was, now):
                kind = "when-lost" if self._follows(now, was) else "when"
                yield Finding(kind, (*at, "when"))
            elif after.when and not self._follows(now, was):
                yield Finding("when-widened", (*at, "when"))
        at_shape = (*at, "shapes" if after.shapes else "shape")
        had, has = _shape(old, before), _shape(new, after)
        if now == FALSE or (had is None and was == now):
            return  # these calls don't have the output
        if had is None or has is None:
            yield Finding("output", at_shape)
            return
        # A shape is only evaluated in the calls that have the output.
        is_safe = was in (now, TRUE) or all(map(self._facts.gives_sizes, has))
        if had == has and is_safe:
            return
        if (
            had == [Axis(UNKNOWN, True)]
            and self._repeats_a_list(after)
            or is_safe
            and self._says_more(had, has)
        ):
            yield Finding("output-says-more", at_shape)
        elif sum(map(_is_dynamic, has)) > sum(map(_is_dynamic, had)):
            yield Finding("output-dynamic", at_shape)
        else:
            yield Finding("output", at_shape)

    def _repeats_a_list(self, output: Arg) -> bool:
        """Whether it has `[x.shape for x in inputs]`, for as many inputs."""
        match output.shapes:
            case e.For(item, e.Name(source), e.Access(e.Name(same), "shape"), ()):
                lists = (a for a in self._new.inputs if a.name == source)
                length = output.count or output.dtype
                return item == same and any(
                    (arg.count or arg.dtype) == length and not arg.optional
                    for arg in lists
                )
        return False

    def _says_more(self, had: list[Axis], has: list[Axis]) -> bool:
        had, has = [*had], [*has]
        for end in (0, -1):
            while had and has and self._refines(had[end], has[end]):
                del had[end], has[end]
        if had == [Axis(UNKNOWN, True)]:
            return all(map(self._facts.gives_sizes, has))
        return not had and not has

    def _refines(self, old: Axis, new: Axis) -> bool:
        if old.is_run or new.is_run or old == new:
            return old == new and old != Axis(UNKNOWN, True)
        is_open = old.term == UNKNOWN or (_is_dynamic(old) and is_known(new.term))
        return is_open and self._facts.gives_sizes(new)

    def _dynamic_sizes(self) -> Iterator[Finding]:
        old, new = self._old, self._new
        maximums = {
            old.symbol(name): most and old.term(most)
            for name, most in old.signature.dynamic.items()
        }
        for name, most in new.signature.dynamic.items():
            at = ("dynamic", name)
            was, now = maximums.get(new.symbol(name)), most and new.term(most)
            if was == now:
                continue
            if now is None:
                yield Finding("maximum-raised", at)
            elif was is None:
                if not self._facts.gives_sizes(Axis(now)):
                    yield Finding("maximum", at)
                elif new.symbol(name) in maximums:
                    yield Finding("maximum-lowered", at)
            elif (had := _without_offset(was))[0] != (has := _without_offset(now))[0]:
                yield Finding("maximum", at)
            else:
                verb = "raised" if has[1] > had[1] else "lowered"
                yield Finding(f"maximum-{verb}", at)

    def _independent(self) -> Iterator[Finding]:
        had, has = (
            {
                reading.dim(p.Leading() if name == "..." else p.Symbol(name))
                for name in reading.signature.independent
            }
            for reading in (self._old, self._new)
        )
        if had != has:
            verb = "removed" if had - has else "added"
            yield Finding(f"independent-{verb}", ("independent",))

    def _backends(self) -> Iterator[Finding]:
        """The pairs of back ends of which the new may serve fewer calls than the old."""
        had, has = (
            {
                name: reading.term(spec.signature.reader.expression(each.when or True))
                for name, each in spec.op.backends.items()
            }
            for spec, reading in zip(self._specs, (self._old, self._new), strict=True)
        )
        for before, after in product(had, has):
            if not self._follows(had[before], has[after]):
                yield Finding("backend", (before, after))

    def _follows(self, given: Expr, goal: Expr) -> bool:
        """Whether `goal` is true, and not merely unknown, wherever `given` is."""
        if goal in (given, TRUE) or given == FALSE:
            return True
        facts = self._facts
        return is_known(goal) and (facts.implies(given, goal) or facts.holds(goal))


class _End(NamedTuple):
    """`sign` times each element is at least `sign * base + offset`."""

    sign: int
    base: Expr | None
    offset: float
    is_strict: bool

    def implies(self, other: "_End") -> bool:
        if self[:2] != other[:2] or self.offset < other.offset:
            return False
        # Bounds are rounded to the elements' dtype, which may make two of them one.
        is_apart = self.base is None and other.offset <= 0 <= self.offset
        return self.is_strict >= other.is_strict or (
            is_apart and self.offset != other.offset
        )


def _shape(reading: Reading, output: Arg) -> list[Axis] | None:
    if output.shapes:
        return [Axis(e.Call("shapes", (reading.term(output.shapes),)), True)]
    shape = reading.shape(output.shape or ANY_SHAPE)
    return None if shape is None else axes_of(shape)


def _is_dynamic(axis: Axis) -> bool:
    return isinstance(axis.term, e.Name) and axis.term.name.startswith("?dynamic")


def _without_offset(term: Expr) -> tuple[Expr | None, Any]:
    match term:
        case Constant(value):
            return None, value
        case e.Arithmetic("+" | "-" as symbol, (base, Constant(int(offset)))):
            return base, offset if symbol == "+" else -offset
    return term, 0
