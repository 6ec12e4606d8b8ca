"""Matches tensors against their patterns, and builds the shapes that patterns give."""

from collections.abc import Container, Iterable
from functools import partial
from typing import Any, NamedTuple

from ..errors import InvalidArgumentError
from ..shapes import format_shape
from .declarations import (
    ANY_SIZE,
    LEADING_AXES,
    Cases,
    Pattern,
    ShapeRule,
    format_rule,
    patterns_in,
    run_name,
)
from .evaluation import Evaluator
from .operations import format_value
from .trees import is_linear, names_in

_Shape = tuple[Any, ...] | None


class Subject(NamedTuple):
    """A tensor to match. `label` names it in messages, and `name` is its argument's."""

    name: str
    label: str
    shape: _Shape


class _Computed(NamedTuple):
    """An expression in a subject's rule, and the size or sizes that it stands over."""

    subject: Subject
    rule: ShapeRule
    text: str
    given: Any


class Matcher:
    """What one use of an op's rules has learnt from its tensors."""

    def __init__(self, evaluator: Evaluator, tuple_attrs: Container[str]) -> None:
        """`tuple_attrs` are the attrs that `name...` can stand for."""
        self._evaluator = evaluator
        self._operations = evaluator.operations
        self._tuple_attrs = tuple_attrs
        self._leading: list[Subject] = []
        self._computed: list[_Computed] = []

    def copy(self, evaluator: Evaluator) -> "Matcher":
        twin = Matcher(evaluator, self._tuple_attrs)
        twin._leading += self._leading
        return twin

    def match_all(self, rules: Iterable[tuple[Subject, ShapeRule]]) -> None:
        """Bare names bind, then expressions solve for other names, then all must agree."""
        late = []
        for subject, rule in rules:
            if isinstance(rule, Cases) and self._needs_sizes(rule):
                late.append((subject, rule))
            else:
                self._match(subject, rule)
        self._solve()
        for subject, rule in late:
            self._match(subject, rule)
            self._solve()
        for item in self._computed:
            wanted = self._evaluator.evaluate(item.text)
            if not self._operations.may_equal(item.given, wanted):
                raise self._mismatch(item.subject, item.rule, item.text)
        self._computed.clear()

    def check_broadcast(self, subject: Subject, rule: ShapeRule) -> None:
        target = self.shape_of(rule)
        if target is None or subject.shape is None:
            return
        sizes = self._operations.sizes
        pairs = zip(subject.shape[::-1], target[::-1], strict=False)
        if len(subject.shape) > len(target) or not all(
            sizes.is_one(size) or sizes.may_equal(size, wanted)
            for size, wanted in pairs
        ):
            raise InvalidArgumentError(
                f"{subject.label} must broadcast to {format_rule(rule)}, which is "
                f"{format_shape(target)}, got {format_shape(subject.shape)}",
                argument=subject.name,
            )

    def shape_of(self, rule: ShapeRule) -> _Shape:
        """The shape that a rule gives, as far as it is known."""
        if isinstance(rule, str):
            return self.as_shape(self._evaluator.evaluate(rule), rule)
        if isinstance(rule, Cases):
            case = self._choose(rule)
            cases = rule.cases.values() if case is None else [case]
            options = (partial(self.shape_of, case) for case in cases)
            shape: _Shape = self._evaluator.either(*options)
            return shape
        parts = [self._axes_of(item) for item in rule]
        if any(part is None for part in parts):
            return None
        return tuple(size for part in parts for size in part or ())

    def without_runs(self, rule: ShapeRule) -> ShapeRule | None:
        """An output's rule, as `match_all` can take it; None if its rank is unknown."""
        if isinstance(rule, Cases):
            case = self._choose(rule)
            return None if case is None else self.without_runs(case)
        if isinstance(rule, str):
            return rule
        items: list[int | str] = []
        for item in rule:
            axes = (item,) if run_name(item) is None else self._axes_of(item)
            if axes is None:
                return None
            items += (ANY_SIZE if size is None else size for size in axes)
        return items

    def as_shape(self, value: Any, text: str) -> _Shape:
        """The value of the expression `text`, which must be a tuple of sizes."""
        if value is None:
            return None
        if type(value) is not tuple:
            raise self._bad_size(text, "a shape", value)
        sizes = self._operations.sizes
        for size in value:
            if isinstance(size, tuple | float) or not (
                size is None or sizes.require(size >= 0)
            ):
                raise self._bad_size(text, "sizes of 0 or more", value)
        return tuple(int(n) if isinstance(n, bool) else n for n in value)

    def _bad_size(self, text: str, wanted: str, value: Any) -> InvalidArgumentError:
        return InvalidArgumentError(
            f"{text} must give {wanted}, got {format_value(value)}"
            + self._evaluator.with_values(text)
        )

    def _needs_sizes(self, rule: ShapeRule) -> bool:
        return isinstance(rule, Cases) and (
            bool(self._size_names(rule.by))
            or any(map(self._needs_sizes, rule.cases.values()))
        )

    def _size_names(self, text: str) -> list[str]:
        evaluator = self._evaluator
        names = names_in(evaluator.tree_of(text), evaluator.lets)
        return [
            n for n in names if n not in evaluator.values and n not in evaluator.lets
        ]

    def _choose(self, rule: Cases) -> ShapeRule | None:
        value = self._evaluator.evaluate(rule.by)
        outcomes = [self._operations.equal(value, key) for key in rule.cases]
        if True in outcomes:
            return [*rule.cases.values()][outcomes.index(True)]
        if None in outcomes:
            return None
        wanted = " or ".join(map(repr, rule.cases))
        raise InvalidArgumentError(
            f"{rule.by} must be {wanted}, got {format_value(value)}"
        )

    def _match(self, subject: Subject, rule: ShapeRule) -> None:
        if isinstance(rule, Cases):
            if (case := self._choose(rule)) is not None:
                self._match(subject, case)
            elif _has_leading_axes(rule):
                self._leading.append(subject._replace(shape=None))
        elif isinstance(rule, str):
            self._computed.append(_Computed(subject, rule, rule, subject.shape))
        else:
            for item, given in zip(rule, self._split(subject, rule), strict=True):
                self._match_item(subject, rule, item, given)

    def _split(self, subject: Subject, pattern: Pattern) -> tuple[Any, ...]:
        """The size under each item of the pattern, and the sizes under its run."""
        shape = subject.shape
        if shape is None:
            return (None,) * len(pattern)
        spare = len(shape) - len(pattern) + 1
        for at, item in enumerate(pattern):
            if spare >= 0 and run_name(item) is not None:
                return (*shape[:at], shape[at : at + spare], *shape[at + spare :])
        if spare != 1:
            raise self._mismatch(subject, pattern)
        return shape

    def _match_item(
        self, subject: Subject, pattern: Pattern, item: int | str, given: Any
    ) -> None:
        if not isinstance(item, str):
            if not self._operations.may_equal(given, item):
                raise self._mismatch(subject, pattern)
            return
        name = item.removesuffix(LEADING_AXES)
        if not name:
            self._leading.append(subject._replace(shape=given))
        elif self._is_computed(item, name):
            self._computed.append(_Computed(subject, pattern, name, given))
        elif name != ANY_SIZE and given is not None:
            known, source = self._evaluator.bound.get(name, (None, subject.label))
            if not self._operations.may_equal(known, given):
                where = f" with {name} = {format_value(known)} (from {source})"
                raise self._mismatch(subject, pattern, where=where)
            self._evaluator.bind(name, self._operations.merged(known, given), source)

    def _is_computed(self, item: str, name: str) -> bool:
        return (
            not name.isidentifier()
            or name in self._evaluator.lets
            or (item != name and name in self._tuple_attrs)
        )

    def _solve(self) -> None:
        while any(map(self._solve_one, self._computed)):
            pass

    def _solve_one(self, item: _Computed) -> bool:
        """Binds the one unknown name of an expression that is linear in it."""
        evaluator, operations = self._evaluator, self._operations
        if item.given is None or type(item.given) is tuple:
            return False
        unknown = [n for n in self._size_names(item.text) if n not in evaluator.bound]
        tree = evaluator.tree_of(item.text)
        if len(unknown) != 1 or not is_linear(tree, unknown[0], evaluator.lets):
            return False
        (name,) = unknown
        try:
            at_0 = self._value_with(item.text, name, 0)
        except InvalidArgumentError:
            return False  # it fails again when it is checked, with no trial to blame
        try:
            at_1 = self._value_with(item.text, name, 1)
        except InvalidArgumentError:  # the factor is past 64 bits, so only 0 can fit
            evaluator.bind(name, 0, item.subject.label)
            return True
        if at_0 is None or at_1 is None:
            return False
        slope, rest = at_1 - at_0, item.given - at_0
        sizes = operations.sizes
        if sizes.decide(slope == 0):  # any size would do, so the name stays unknown
            if not sizes.require(rest == 0):
                raise self._mismatch(item.subject, item.rule, item.text)
            return False
        if not (sizes.require(rest % slope == 0) and sizes.require(rest // slope >= 0)):
            raise self._mismatch(item.subject, item.rule, item.text)
        evaluator.bind(name, rest // slope, item.subject.label)
        return True

    def _value_with(self, text: str, name: str, size: int) -> Any:
        self._evaluator.bind(name, size, "a trial")
        try:
            return self._evaluator.evaluate(text)
        finally:
            self._evaluator.unbind(name)

    def _axes_of(self, item: int | str) -> _Shape:
        if not isinstance(item, str):
            return (item,)
        name = item.removesuffix(LEADING_AXES)
        if not name:
            return self._broadcast_leading()
        if self._is_computed(item, name):
            value = self._evaluator.evaluate(name)
            return self.as_shape(value if item != name else (value,), name)
        size = self._evaluator.bound.get(name, (None,))[0]
        return size if item != name else (size,)

    def _broadcast_leading(self) -> _Shape:
        if not self._leading:
            return None
        first, *others = self._leading
        leading = first.shape
        for other in others:
            if leading is None or other.shape is None:
                return None
            result = self._operations.sizes.broadcast(leading, other.shape)
            if result is None:
                raise InvalidArgumentError(
                    f"{first.label} and {other.label} must broadcast together, "
                    f"got {format_shape(leading)} and {format_shape(other.shape)}",
                    argument=first.name,
                )
            leading = result
        return leading

    def _mismatch(
        self, subject: Subject, rule: ShapeRule, *texts: str, where: str = ""
    ) -> InvalidArgumentError:
        if explained := self._evaluator.explain(*texts):
            where = f" with {explained}"
        if (
            isinstance(rule, str)
            and explained.startswith(f"{rule} = ")
            and rule.isidentifier()
        ):
            rule, where = (
                format_shape(self.shape_of(rule)),
                "",
            )  # "shape shape" says little
        return InvalidArgumentError(
            f"{subject.label} must have shape {format_rule(rule)}{where}, "
            f"got {format_shape(subject.shape)}",
            argument=subject.name,
        )


def _has_leading_axes(rule: ShapeRule) -> bool:
    return any(LEADING_AXES in pattern for pattern in patterns_in(rule))
