"""The expressions of rules. Each kind is a frozen class that evaluates itself.

Two expressions are equal if they have the same structure, however they were written.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from .functions import FUNCTIONS
from .operations import ORDERINGS, LimitError, RuleError, format_value
from .records import record, replace

if TYPE_CHECKING:
    from dataclasses import KW_ONLY

    from .evaluation import Evaluator

Locals: TypeAlias = Mapping[str, Any]
"""The values of the loop variables that are in scope."""
Target: TypeAlias = "str | tuple[Target, ...]"
"""A loop's variable, or the several that it unpacks each item into."""

MEMBERS = ("shape", "rank", "dtype", "value", "flat")
_NONLINEAR = 2


@record()
class Expr:
    _: "KW_ONLY"
    text: str = ""
    """As the spec has it. A part of a larger expression has none."""
    offset: int = 0
    """Where it starts in the spec's text, for the generator's messages."""

    def __str__(self) -> str:
        return self.text

    def evaluate(self, scope: "Evaluator", local: Locals) -> Any:
        """Its value, or None if that is unknown. Raises RuleError if it has none."""
        raise NotImplementedError

    def may_hold(self, scope: "Evaluator") -> bool:
        """Whether a condition is true, or may yet be."""
        return scope.operations.truth(self.evaluate(scope, {})) is not False

    @cached_property
    def operands(self) -> "tuple[Expr, ...]":
        names: tuple[str, ...] = self.__match_args__
        values = (getattr(self, name) for name in names)
        parts = (p for v in values for p in (v if type(v) is tuple else (v,)))
        return tuple(part for part in parts if isinstance(part, Expr))

    def map(self, change: "Callable[[Expr], Expr]") -> Self:
        """A copy in which `change` has replaced each operand."""

        def changed(value: Any) -> Any:
            if type(value) is tuple:
                return tuple(map(changed, value))
            return change(value) if isinstance(value, Expr) else value

        names: tuple[str, ...] = self.__match_args__
        return replace(self, **{n: changed(getattr(self, n)) for n in names})

    def walk(self) -> "Iterator[Expr]":
        """Itself and all that it holds, outermost first."""
        yield self
        for operand in self.operands:
            yield from operand.walk()

    @cached_property
    def size(self) -> int:
        return 1 + sum(operand.size for operand in self.operands)

    @cached_property
    def height(self) -> int:
        return 1 + max((operand.height for operand in self.operands), default=0)

    def mentions(self) -> "Iterator[tuple[str, Expr]]":
        """Each free name in order, with its `Name`, or its `Access` as in `x.shape`."""
        for operand in self.operands:
            yield from operand.mentions()

    @cached_property
    def free_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for name, _ in self.mentions()))

    def names(self, lets: "Mapping[str, Expr]") -> list[str]:
        """The free names, and those of each let among them, each once."""
        found = dict.fromkeys(self.free_names)
        pending = [*found]
        for name in pending:
            if name in lets:
                pending += [n for n in lets[name].free_names if n not in found]
                found.update(dict.fromkeys(lets[name].free_names))
        return [*found]

    def is_linear(self, name: str, lets: "Mapping[str, Expr]") -> bool:
        """Whether it is `a * name + b`, so that its value gives the name's."""
        degrees = {name: 1}

        def degree(part: Expr) -> int:
            if isinstance(part, Name):
                if part.name in lets and part.name not in degrees:
                    degrees[part.name] = degree(lets[part.name])
                return degrees.get(part.name, 0)
            if isinstance(part, Arithmetic) and part.symbol in ("+", "-", "*"):
                combine = sum if part.symbol == "*" else max
                return combine([degree(term) for term in part.terms])
            return _NONLINEAR if name in part.names(lets) else 0

        return degree(self) == 1


@record(eq=False)
class Constant(Expr):
    value: bool | int | float | str | None
    """None is only for an argument in a formula."""

    def __eq__(self, other: object) -> bool:  # 1, 1.0 and True are three constants
        return isinstance(other, Constant) and repr(other.value) == repr(self.value)

    def __hash__(self) -> int:
        return hash(repr(self.value))

    def evaluate(self, scope: "Evaluator", local: Locals) -> Any:
        return self.value


@record()
class Name(Expr):
    name: str

    def evaluate(self, scope: "Evaluator", local: Locals) -> Any:
        return local[self.name] if self.name in local else scope.look_up(self.name)

    def mentions(self) -> Iterator[tuple[str, Expr]]:
        yield self.name, self


@record()
class Access(Expr):
    """As in `x.shape`."""

    tensor: Expr
    member: str

    @property
    def reads_elements(self) -> bool:
        return self.member in ("value", "flat")

    def evaluate(self, scope: "Evaluator", local: Locals) -> Any:
        tensor = self.tensor.evaluate(scope, local)
        if tensor is None or not self.reads_elements:
            return tensor and getattr(tensor, self.member)
        if (shape := tensor.shape) is None:
            return None
        if self.member == "flat":
            shape = (scope.operations.prod(shape),)
        return scope.operations.nested(shape, tensor.value)

    def mentions(self) -> Iterator[tuple[str, Expr]]:
        if isinstance(self.tensor, Name):
            return iter([(self.tensor.name, self)])
        return self.tensor.mentions()


@record()
class Absent(Expr):
    """`x is None`."""

    argument: Name

    def evaluate(self, scope: "Evaluator", local: Locals) -> Any:
        return self.argument.name in scope.absent


@record()
class Arithmetic(Expr):
    symbol: str
    terms: tuple[Expr, ...]
    """Two, or one for a negation."""

    def evaluate(self, scope: "Evaluator", local: Locals) -> Any:
        return scope.arithmetic(self.symbol, scope.values_of(self.terms, local))


@record()
class Comparison(Expr):
    symbol: str
    """`==`, `!=`, `in` or an ordering."""
    left: Expr
    right: Expr

    def evaluate(self, scope: "Evaluator", local: Locals) -> Any:
        operations, (a, b) = scope.operations, scope.values_of(self.operands, local)
        if self.symbol in ORDERINGS:
            return operations.order(self.symbol, a, b)
        if self.symbol == "in":
            return operations.contains(a, b)
        is_equal = operations.equal(a, b)
        return is_equal if self.symbol == "==" else operations.negate(is_equal)

    def may_hold(self, scope: "Evaluator") -> bool:
        """Lets a framework with symbolic sizes record the comparison as a constraint."""
        if self.symbol != "==" and self.symbol not in ORDERINGS:
            return super().may_hold(scope)
        operations, (a, b) = scope.operations, scope.values_of(self.operands, {})
        if self.symbol == "==":
            return operations.may_equal(a, b)
        return operations.may_be_ordered(self.symbol, a, b)


@record()
class Not(Expr):
    condition: Expr

    def evaluate(self, scope: "Evaluator", local: Locals) -> Any:
        return scope.operations.negate(*scope.values_of(self.operands, local))


@record()
class Logic(Expr):
    word: str
    """`and` or `or`."""
    conditions: tuple[Expr, ...]

    def evaluate(self, scope: "Evaluator", local: Locals) -> Any:
        decisive = self.word == "or"
        result: bool | None = not decisive
        for condition in self.conditions:
            try:
                truth = scope.operations.truth(condition.evaluate(scope, local))
            except RuleError as error:
                if result is not None or isinstance(error, LimitError):
                    raise
                return decisive  # only an unknown operand before it can save the call
            if truth is decisive:
                return decisive
            if truth is None:
                result = None
        return result


@record()
class If(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr

    def evaluate(self, scope: "Evaluator", local: Locals) -> Any:
        truth = scope.operations.truth(self.condition.evaluate(scope, local))
        if truth is None:
            both = (self.then, self.otherwise)
            return scope.either(*(partial(e.evaluate, scope, local) for e in both))
        return (self.then if truth else self.otherwise).evaluate(scope, local)


@record()
class Tuple(Expr):
    items: tuple[Expr, ...]

    def evaluate(self, scope: "Evaluator", local: Locals) -> Any:
        return tuple(scope.values_of(self.items, local))


@record()
class Flatten(Expr):
    """Joins a tuple of tuples, for `[*a, *b]` and for nested loops."""

    groups: Expr

    def evaluate(self, scope: "Evaluator", local: Locals) -> Any:
        (groups,) = scope.values_of(self.operands, local)
        if groups is None or any(group is None for group in groups):
            return None
        return tuple(item for group in groups for item in group)


@record()
class Index(Expr):
    items: Expr
    position: Expr

    def evaluate(self, scope: "Evaluator", local: Locals) -> Any:
        items = self.items.evaluate(scope, local)
        return scope.operations.index(items, self.position.evaluate(scope, local))


@record()
class Slice(Expr):
    items: Expr
    limits: tuple[Expr | None, ...]
    """The start, stop and step, with None for one that is left out."""

    def evaluate(self, scope: "Evaluator", local: Locals) -> Any:
        items, *numbers = scope.values_of(self.operands, local)
        known = [n if n is None else scope.operations.sizes.known(n) for n in numbers]
        if items is None or None in known:
            return None
        start, stop, step = (limit and known.pop(0) for limit in self.limits)
        if step == 0:
            raise RuleError("the step is 0")
        return items[start:stop:step] if numbers else items


@record()
class For(Expr):
    """A comprehension."""

    target: Target
    source: Expr
    element: Expr
    conditions: tuple[Expr, ...] = ()

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset(name for name, _ in _unpack(self.target, None))

    def evaluate(self, scope: "Evaluator", local: Locals) -> Any:
        items = self.source.evaluate(scope, local)
        if items is None:
            return None
        scope.operations.spend(len(items) * (self.size - self.source.size))
        results, test = [], self.conditions and Logic("and", self.conditions)
        for item in items:
            inner = {**local, **dict(_unpack(self.target, item))}
            is_chosen = test.evaluate(scope, inner) if test else True
            if is_chosen is None:
                return None
            if is_chosen:
                results.append(self.element.evaluate(scope, inner))
        return tuple(results)

    def mentions(self) -> Iterator[tuple[str, Expr]]:
        yield from self.source.mentions()
        for part in (self.element, *self.conditions):
            yield from (m for m in part.mentions() if m[0] not in self.variables)


@record()
class Call(Expr):
    function: str
    """Its name in `FUNCTIONS`."""
    arguments: tuple[Expr, ...]

    def evaluate(self, scope: "Evaluator", local: Locals) -> Any:
        function = FUNCTIONS[self.function]
        if function.reads_items:
            values = scope.values_of(self.arguments, local)
        else:
            values = [argument.evaluate(scope, local) for argument in self.arguments]
        return function.evaluate(scope.operations, *values)


def _unpack(target: Target, item: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(target, str):
        yield target, item
        return
    if item is not None and len(item) != len(target):
        raise RuleError(f"{format_value(item)} must have {len(target)} items")
    for position, part in enumerate(target):
        yield from _unpack(part, None if item is None else item[position])
