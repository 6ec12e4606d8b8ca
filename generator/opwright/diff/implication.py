"""The few ways in which one canonical condition is shown to follow from others."""

from collections.abc import Sequence
from functools import cache
from math import inf

from opwright_runtime.model import expressions as e
from opwright_runtime.model.expressions import Comparison, Constant, Expr

from .terms import FALSE, TRUE, UNKNOWN, Axis, Terms, axes_of, is_known, parts_of


class Facts:
    """Conditions that a call has passed: each had a value, which was true or unknown."""

    def __init__(self, terms: Terms, conditions: Sequence[Expr]) -> None:
        self._terms = terms
        self._conditions = conditions
        self.implies = cache(self._implies)

    def source(self, goal: Expr) -> int | None:
        """The index of the condition that makes a call pass `goal` too."""
        if goal != FALSE and goal in self._conditions:
            return self._conditions.index(goal)
        found = (i for i, c in enumerate(self._conditions) if self.implies(c, goal))
        return next(found, None)

    def holds(self, goal: Expr) -> bool:
        return self.implies(TRUE, goal) or self.source(goal) is not None

    def follows(self, given: Expr, goal: Expr) -> bool:
        """Whether `goal` is true, and not merely unknown, wherever `given` is."""
        if goal in (given, TRUE) or given == FALSE:
            return True
        return is_known(goal) and (self.implies(given, goal) or self.holds(goal))

    def _implies(self, fact: Expr, goal: Expr) -> bool:
        if goal in (TRUE, fact):
            return goal != FALSE
        if len(goals := parts_of(goal, "and")) > 1:
            return all(self.implies(fact, each) for each in goals)
        if len(facts := parts_of(fact, "or")) > 1:
            return all(self.implies(each, goal) for each in facts)
        facts, goals = parts_of(fact, "and"), parts_of(goal, "or")
        if len(facts) > 1 and any(self.implies(each, goal) for each in facts):
            return True
        for each in goals if len(goals) > 1 else ():
            if self.implies(fact, each):
                return True
            if self._terms.can_fail(each):  # the call may never reach the later ones
                break
        return isinstance(goal, Comparison) and self._compares(fact, goal)

    def _compares(self, fact: Expr, goal: Comparison) -> bool:
        terms, subject = self._terms, goal.left
        if UNKNOWN in goal.operands and goal.symbol != "in":
            return not terms.can_fail(goal)
        match goal:
            case Comparison("in", e.Tuple(), e.Tuple(items)) if subject in items:
                if not subject.free_names and not terms.can_fail(goal):
                    return True
            case Comparison("==", e.Arithmetic("%", (_, one)), Constant(0)):
                if one == Constant(1) and not terms.can_fail(subject):
                    return True
        if not isinstance(fact, Comparison) or fact.left != subject:
            if terms.can_fail(subject):
                return False
            fact = Comparison("", subject, subject)
        if fact.symbol in ("==", "in") and not fact.right.free_names:
            values = [Axis(fact.right)] if fact.symbol == "==" else axes_of(fact.right)
            each = (Comparison(goal.symbol, value, goal.right) for value, _ in values)
            return {*map(terms.simplify, each)} == {TRUE}
        if goal.symbol == "!=":
            ends = (Comparison(symbol, subject, goal.right) for symbol in "<>")
            return any(self._compares(fact, end) for end in ends)
        sign = 1 if goal.symbol[0] == ">" else -1
        known = self._end(fact, sign) or (-inf, False)
        if sign == 1 and terms.is_size(subject):
            is_nonzero = fact == Comparison("!=", subject, Constant(0))
            known = max(known, (int(is_nonzero), False))
        wanted = self._end(goal, sign)
        return wanted is not None and wanted[0] > -inf and known >= wanted

    def _end(self, bound: Comparison, sign: int) -> tuple[float, bool] | None:
        """The least that `sign` times the subject may be, and whether that is excluded."""
        value = getattr(bound.right, "value", None)
        is_end = bound.symbol in ((">", ">=") if sign == 1 else ("<", "<="))
        if not is_end or not isinstance(value, int | float) or value != value:
            return None
        is_strict = len(bound.symbol) == 1
        if type(value) is int and self._terms.is_int(bound.left):
            return sign * value + is_strict, False
        return sign * value, is_strict

    def gives_sizes(self, axis: Axis) -> bool:
        """Whether an item of an output's shape has a value of 0 or more in every call."""
        term, terms = axis.term, self._terms
        match term:
            case e.Slice(items) if not terms.can_fail(term):
                return all(map(self.gives_sizes, axes_of(items)))
            case _ if axis.is_run:
                return term == UNKNOWN or term in terms.runs
            case e.Arithmetic("+" | "*", parts) | e.Call("min" | "max", parts):
                return len(parts) > 1 and all(self._at_least(p, 0) for p in parts)
            case e.Arithmetic("//" | "%", (a, b)) | e.Call("ceil_div", (a, b)):
                return self._at_least(a, 0) and self._at_least(b, 1)
            case e.Arithmetic("-", (a, Constant(int(least)))):
                return self._at_least(a, least)
            case e.Call("prod" | "sum", (items,)):
                return all(map(self.gives_sizes, axes_of(items)))
        return terms.is_int(term) and self._is_bounded(term, 0)

    def _at_least(self, term: Expr, least: int) -> bool:
        is_size = self.gives_sizes(Axis(term))
        return is_size and (least <= 0 or self._is_bounded(term, least))

    def _is_bounded(self, term: Expr, least: int) -> bool:
        if isinstance(term, Constant):
            return isinstance(term.value, int) and term.value >= least
        return self.holds(Comparison(">=", term, Constant(least)))
