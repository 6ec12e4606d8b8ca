"""Whether one condition follows from others. It may miss a proof, and never makes one up."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from .algebra import (
    SIZE,
    Algebra,
    Polynomial,
    Term,
    constant_of,
    members,
    plus,
    polynomial,
)

_MAX_STEPS = 5000


def follows(algebra: Algebra, goal: Term, facts: Iterable[Term]) -> bool:
    return _Proof(algebra).follows(goal, [*facts])


class _Proof:
    def __init__(self, algebra: Algebra) -> None:
        self._algebra = algebra
        self._steps = 0

    def follows(self, goal: Term, given: Sequence[Term]) -> bool:
        facts = [part for fact in given for part in members("and", self._spread(fact))]
        self._steps += 1 + len(facts)
        if goal in facts or self._algebra.false in facts:
            return True
        if self._steps > _MAX_STEPS:
            return False
        goal = self._spread(goal)
        if goal.head == "and":
            return all(self.follows(part, facts) for part in goal.parts)
        if self._directly(goal, facts):
            return True
        # Whichever member of an `or` holds, the goal may follow.
        plain = [fact for fact in facts if fact.head != "or"]
        return any(
            all(self.follows(goal, [*plain, part]) for part in fact.parts)
            for fact in facts
            if fact.head == "or"
        )

    def _spread(self, term: Term) -> Term:
        """De Morgan's laws, one level deep."""
        inner = term.parts[0] if term.head == "not" else term
        if inner is term or inner.head not in ("and", "or"):
            return term
        head = "or" if inner.head == "and" else "and"
        return self._algebra.join(head, map(self._algebra.negate, inner.parts))

    def _directly(self, goal: Term, facts: Sequence[Term]) -> bool:
        if goal.head == "or":
            return any(self.follows(part, facts) for part in goal.parts)
        if goal.head in (">=", ">"):
            return _is_bounded(polynomial(goal.parts[0]), goal.head == ">", facts)
        differs = goal.head == "not"
        test = goal.parts[0] if differs else goal
        if test.head != "==":
            return differs and any(_rules_out(fact, test) for fact in facts)
        signed = (plus({}, polynomial(test.parts[0]), sign) for sign in (1, -1))
        bounded = [_is_bounded(side, differs, facts) for side in signed]
        if differs:
            return any(bounded)
        return all(bounded) or any(_divides(test, fact) for fact in facts)


def _is_bounded(goal: Polynomial, strictly: bool, facts: Sequence[Term]) -> bool:
    """Whether `goal` is at least 0, by itself or as one fact's multiple and some more."""
    if _is_plainly_bounded(goal, strictly):
        return True
    for fact, is_strict in _lower_bounds(facts):
        for key in filter(None, fact.keys() & goal.keys()):
            times = goal[key] / fact[key]
            rest = plus(goal, fact, -times)
            if times > 0 and _is_plainly_bounded(rest, strictly and not is_strict):
                return True
    return False


def _is_plainly_bounded(factors: Polynomial, strictly: bool) -> bool:
    return (not strictly or () in factors) and all(
        n > 0 and all(term.kind == SIZE for term in key) for key, n in factors.items()
    )


def _lower_bounds(facts: Sequence[Term]) -> Iterator[tuple[Polynomial, bool]]:
    """Each polynomial that is at least 0, and whether it is more."""
    for fact in facts:
        if fact.head in (">=", ">", "=="):
            yield polynomial(fact.parts[0]), fact.head == ">"
        if fact.head == "==":
            yield plus({}, polynomial(fact.parts[0]), -1), False
        elif fact.head == "not" and fact.parts[0].head == "==":
            size = fact.parts[0].parts[0]
            if size.kind == SIZE:  # a size that isn't 0
                yield plus(polynomial(size), {(): Fraction(1)}, -1), False


def _divides(goal: Term, fact: Term) -> bool:
    """As `n % 2 == 0` follows from `n % 4 == 0`."""
    if fact.head != "==" or not goal.parts[0].head == fact.parts[0].head == "%":
        return False
    (a, small), (b, large) = goal.parts[0].parts, fact.parts[0].parts
    divisor, multiple = constant_of(small), constant_of(large)
    return bool(a is b and divisor and multiple and multiple % divisor == 0)


def _rules_out(fact: Term, test: Term) -> bool:
    """As `mode == 'a'` does `mode == 'b'`."""
    others = {*fact.parts} ^ {*test.parts} if fact.head == test.head == "equal" else ()
    return len(others) == 2 and all(term.head == "text" for term in others)
