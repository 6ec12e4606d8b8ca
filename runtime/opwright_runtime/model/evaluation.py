"""What the names in expressions stand for in one call, one graph node or one trace."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any

from ..arrays.sizes import PLAIN_SIZES, Sizes
from ..errors import InvalidArgumentError
from .expressions import Access, Expr, Locals
from .operations import LimitError, Operations, RuleError, format_value

_MAX_SHOWN_NAMES = 8
# A value whose rank no pattern fixes may turn out to have the wrong type.
_FAILURES = (RuleError, TypeError, OverflowError, ZeroDivisionError)


class Evaluator:
    """`values` has a `TensorInfo` for each input, and each attr's stored form.

    `absent` names those that were left out. Any other name is a let or a size.
    """

    def __init__(
        self,
        values: Mapping[str, Any],
        absent: Container[str],
        lets: Mapping[str, Expr],
        sizes: Sizes = PLAIN_SIZES,
    ) -> None:
        self.values = values
        self.absent = absent
        self.lets = lets
        self.operations = Operations(sizes)
        self.bound: dict[str, tuple[Any, str]] = {}
        """Each size or run of axes that is known, and what gave it."""
        self._computed: dict[str, Any] = {}

    def copy(self) -> "Evaluator":
        """One that knows as much, with a new budget, and binds names of its own."""
        twin = Evaluator(self.values, self.absent, self.lets, self.operations.sizes)
        twin.bound.update(self.bound)
        return twin

    def bind(self, name: str, size: Any, source: str) -> None:
        self.bound[name] = size, source
        self.forget_lets()

    def unbind(self, name: str) -> None:
        del self.bound[name]
        self.forget_lets()

    def forget_lets(self) -> None:
        """For when something that they may have read has changed."""
        self._computed.clear()

    def evaluate(self, expression: Expr) -> Any:
        """The expression's value, or None if that is unknown."""
        try:
            return expression.evaluate(self, {})
        except _FAILURES as error:
            raise self._failure(expression, error) from None

    def holds(self, condition: Expr) -> bool:
        """Whether a condition is true, or may yet be."""
        try:
            return bool(condition.may_hold(self))
        except _FAILURES as error:
            raise self._failure(condition, error) from None

    def _failure(self, expression: Expr, error: Exception) -> InvalidArgumentError:
        where = f"in {expression}{self.with_values(expression)}"
        return InvalidArgumentError(f"{error}, {where}")

    def explain(self, expression: Expr) -> str:
        """As in "H = 3 (from q) and G = 2 (from k)"; empty if no name is known."""
        found: dict[Expr, str] = {}
        pending = [expression]
        for each in pending:
            for name, mention in each.mentions():
                if name in self._computed and mention not in found:
                    pending.append(self.lets[name])
                found[mention] = name
        described = map(self._describe, found.values(), found)
        parts = [*filter(None, described)][:_MAX_SHOWN_NAMES]
        return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))

    def with_values(self, expression: Expr) -> str:
        explained = self.explain(expression)
        return explained and f", with {explained}"

    def _describe(self, name: str, mention: Expr) -> str:
        if isinstance(mention, Access):
            name += f".{mention.member}"
            try:
                value = mention.evaluate(self, {})
            except RuleError:  # too large to show
                return ""
        elif name in self.absent:
            return f"{name} = None"
        elif name in self.bound and name not in self.values:
            size, source = self.bound[name]
            return f"{name} = {format_value(size)} (from {source})"
        else:
            value = self.values.get(name, self._computed.get(name))
        return "" if value is None else f"{name} = {format_value(value)}"

    # Expressions evaluate themselves through the methods below.

    def look_up(self, name: str) -> Any:
        if name in self.values:
            return self.values[name]
        if name not in self.lets:
            return self.bound[name][0] if name in self.bound else None
        if name not in self._computed:
            self.operations.spend(self.lets[name].size)
            self._computed[name] = self.lets[name].evaluate(self, {})
        return self._computed[name]

    def values_of(self, operands: Iterable[Expr], local: Locals) -> list[Any]:
        """Also pays for a pass over each value."""
        values = [operand.evaluate(self, local) for operand in operands]
        for value in values:
            self.operations.spend_on(value)
        return values

    def arithmetic(self, symbol: str, terms: Sequence[Any]) -> Any:
        a, b = terms if len(terms) == 2 else (0, *terms)
        return self.operations.arithmetic(symbol, a, b)

    def either(self, *options: Callable[[], Any]) -> Any:
        """What is known of a value that one of the options gives, unless it fails."""
        results = []
        for option in options:
            try:
                results.append(option())
            except LimitError:
                raise
            except (RuleError, InvalidArgumentError):
                if option is options[-1] and not results:
                    raise
        for result in results[1:]:
            self.operations.spend_on(result)
            results[0] = self.operations.shared(results[0], result)
        return results[0]

    def on_tensors(self, expression: Expr, local: Locals) -> Any:
        """Only the evaluator of gradient formulas has tensors to work on."""
        raise NotImplementedError
