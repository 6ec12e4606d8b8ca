"""Tries to show that what one spec accepts and promises, another does too.

Each step is a simple reason that holds for every call. What no reason covers is a doubt.
"""

from collections.abc import Iterator
from copy import copy
from itertools import combinations, product

from opwright_runtime.model import patterns as p
from opwright_runtime.model.expressions import Expr

from ..spec.source import Spec
from .checks import INVALID, Check, Finding, checks_of
from .elements import keeps_values
from .implication import Facts
from .reading import Names, Reading, Split, Undecidable
from .results import Results
from .terms import FALSE, TRUE, Assumptions, Terms

_MAX_CASES = 256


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
        if self._has_no_calls():
            return
        new.choose_cases()
        yield from self._conditions()
        if any(new.is_given(arg) and not case for arg, case in new.shapes.items()):
            return  # it refuses all these calls
        for arg, theirs in new.inputs.items():
            if arg.values is not None and not keeps_values(old, new, theirs, arg):
                yield Finding("values", ("inputs", arg.name, "values"))
        yield from Results(old, new, self._facts).findings()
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
            if not self._facts.follows(had[before], has[after]):
                yield Finding("backend", (before, after))
