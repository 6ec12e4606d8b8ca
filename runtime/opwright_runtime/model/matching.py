"""What matching tensors against their shape rules has found out, and has yet to check."""

from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from ..errors import InvalidArgumentError
from ..shapes import format_shape
from .evaluation import Evaluator
from .expressions import Expr
from .operations import format_value

if TYPE_CHECKING:
    from .patterns import ShapeRule

Axes: TypeAlias = tuple[Any, ...] | None
"""Sizes, of which any may be unknown or symbolic. None if their number is unknown."""


class NamedShape(NamedTuple):
    """A tensor to match. `label` names it in messages, as in `values[2]`."""

    argument: str
    label: str
    shape: Axes


class _Equation(NamedTuple):
    """An expression in a tensor's rule must equal the size or sizes `given`."""

    tensor: NamedShape
    rule: "ShapeRule"
    expression: Expr
    given: Any


class Matcher:
    """One for each use of an op's rules."""

    def __init__(
        self, evaluator: Evaluator, leading: Iterable[NamedShape] = ()
    ) -> None:
        self.evaluator = evaluator
        self.operations = evaluator.operations
        self.leading = [*leading]
        """The axes under each `...`."""
        self._equations: list[_Equation] = []
        self._untried: list[int] = []
        """A heap of the equations that may now give a size, by index."""
        self._waiting: dict[str, set[int]] = {}
        """The equations to try again once a size is bound, by its name."""

    def match_all(
        self, rules: Iterable[tuple["ShapeRule", Sequence[NamedShape]]]
    ) -> None:
        """Bare names bind, then expressions solve for other names, then all must agree."""
        chosen_by_sizes = []
        for rule, tensors in rules:
            if any(map(self._size_names, rule.selectors())):
                chosen_by_sizes.append((rule, tensors))
            else:
                rule.match(self, tensors)
        self._solve()
        for rule, tensors in chosen_by_sizes:
            rule.match(self, tensors)
            self._solve()
        values: dict[int, Any] = {}  # the tensors of a list share their expressions
        for each in self._equations:
            if (key := id(each.expression)) not in values:
                values[key] = self.evaluator.evaluate(each.expression)
            if not self.operations.may_equal(each.given, values[key]):
                raise self._unsolvable(each)
        self._equations.clear()
        self._waiting.clear()

    def check_broadcast(self, rule: "ShapeRule", tensors: Sequence[NamedShape]) -> None:
        if (target := rule.shape(self)) is None:
            return
        sizes = self.operations.sizes
        for argument, label, shape in tensors:
            pairs = zip((shape or ())[::-1], target[::-1], strict=False)
            if len(shape or ()) > len(target) or not all(
                sizes.is_one(size) or sizes.may_equal(size, wanted)
                for size, wanted in pairs
            ):
                raise InvalidArgumentError(
                    f"{label} must broadcast to {rule}, which is "
                    f"{format_shape(target)}, got {format_shape(shape)}",
                    argument=argument,
                )

    def bind(self, name: str, size: Any, source: str) -> None:
        self.evaluator.bind(name, size, source)
        for index in self._waiting.pop(name, ()):
            heappush(self._untried, index)

    def add_equation(
        self, tensor: NamedShape, rule: "ShapeRule", expression: Expr, given: Any
    ) -> None:
        if given is not None and type(given) is not tuple:
            heappush(self._untried, len(self._equations))
        self._equations.append(_Equation(tensor, rule, expression, given))

    def as_shape(self, value: Any, expression: Expr) -> Axes:
        """The expression's value, which must be a tuple of sizes."""
        if value is None:
            return None
        if type(value) is not tuple:
            raise self._bad_size(expression, "a shape", value)
        for size in value:
            if isinstance(size, tuple | float) or not (
                self.operations.may_be_ordered(">=", size, 0)
            ):
                raise self._bad_size(expression, "sizes of 0 or more", value)
        return tuple(int(n) if isinstance(n, bool) else n for n in value)

    def broadcast_leading(self) -> Axes:
        if not self.leading:
            return None
        first, *others = self.leading
        leading = first.shape
        for other in others:
            if leading is None or other.shape is None:
                return None
            result = self.operations.sizes.broadcast(leading, other.shape)
            if result is None:
                raise InvalidArgumentError(
                    f"{first.label} and {other.label} must broadcast together, "
                    f"got {format_shape(leading)} and {format_shape(other.shape)}",
                    argument=first.argument,
                )
            leading = result
        return leading

    def mismatch(
        self, tensor: NamedShape, rule: object, because: str = ""
    ) -> InvalidArgumentError:
        return InvalidArgumentError(
            f"{tensor.label} must have shape {rule}{because and ' with '}{because}, "
            f"got {format_shape(tensor.shape)}",
            argument=tensor.argument,
        )

    def _size_names(self, expression: Expr) -> list[str]:
        values, lets = self.evaluator.values, self.evaluator.lets
        return [n for n in expression.names(lets) if n not in values and n not in lets]

    def _solve(self) -> None:
        while self._untried:
            index = heappop(self._untried)
            equation, bound = self._equations[index], self.evaluator.bound
            names = self._size_names(equation.expression)
            unknown = [name for name in names if name not in bound]
            if len(unknown) == 1:
                self._solve_for(unknown[0], equation)
            elif unknown:
                for name in unknown:
                    self._waiting.setdefault(name, set()).add(index)

    def _solve_for(self, name: str, equation: _Equation) -> None:
        """Binds the one unknown name of an expression, if that is linear in it."""
        tensor, _, expression, given = equation
        if not expression.is_linear(name, self.evaluator.lets):
            return
        try:
            at_0 = self._value_with(expression, name, 0)
        except InvalidArgumentError:
            return  # the final check reports it, without our made-up value
        try:
            at_1 = self._value_with(expression, name, 1)
        except InvalidArgumentError:  # the factor is past 64 bits, so only 0 can fit
            self.bind(name, 0, tensor.label)
            return
        if at_0 is None or at_1 is None:
            return
        slope, rest, sizes = at_1 - at_0, given - at_0, self.operations.sizes
        if sizes.decide(slope == 0):  # any size would do, so the name stays unknown
            if not sizes.require(rest == 0):
                raise self._unsolvable(equation)
        elif sizes.require(rest % slope == 0) and self.operations.may_be_ordered(
            ">=", rest // slope, 0
        ):
            self.bind(name, rest // slope, tensor.label)
        else:
            raise self._unsolvable(equation)

    def _value_with(self, expression: Expr, name: str, size: int) -> Any:
        self.evaluator.bind(name, size, "")
        try:
            return self.evaluator.evaluate(expression)
        finally:
            self.evaluator.unbind(name)

    def _unsolvable(self, equation: _Equation) -> InvalidArgumentError:
        tensor, rule, expression, _ = equation
        because = self.evaluator.explain(expression)
        if str(rule).isidentifier() and because.startswith(f"{rule} = "):
            # "must have shape shape" would say little.
            return self.mismatch(tensor, format_shape(rule.shape(self)))
        return self.mismatch(tensor, rule, because)

    def _bad_size(self, source: Expr, wanted: str, value: Any) -> InvalidArgumentError:
        return InvalidArgumentError(
            f"{source} must give {wanted}, got {format_value(value)}"
            + self.evaluator.with_values(source)
        )
