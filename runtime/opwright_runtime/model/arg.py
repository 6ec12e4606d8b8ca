"""An input or output of an op."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from .bounds import Bounds
from .declarations import DeclaredShape
from .expressions import Constant, Expr
from .patterns import ShapeRule
from .records import record, replace

if TYPE_CHECKING:
    from dataclasses import KW_ONLY

_Shape = TypeVar("_Shape")
_Expr = TypeVar("_Expr")


@record(eq=False)
class Argument(Generic[_Shape, _Expr]):
    """Its fields are the spec's keys. Its rules are either declared or typed.

    Generated code, templates and `signature_of` see a `DeclaredArg`. All that applies
    or inspects a rule sees an `Arg`.
    """

    name: str
    dtype: str
    """A dtype, a dtype attr, or a `list(dtype)` attr, which makes this a list."""
    _: "KW_ONLY"
    param: str = ""
    """The name in Python. By default, `name`."""
    shape: _Shape | None = None
    shapes: _Expr | None = None
    broadcasts_to: _Shape | None = None
    values: Bounds | None = None
    count: str | None = None
    """An int attr, which makes this a list of that many tensors."""
    optional: bool = False
    when: _Expr | None = None
    mutable: bool = False
    ref: bool = False
    saved: bool = False
    layout: str | None = None
    is_list: bool = False
    """No key of a spec: the signature sets it, from `count` and `dtype`."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "param", self.param or self.name)

    @property
    def python_name(self) -> str:
        return self.param

    def converted(
        self,
        shape: Callable[[_Shape], Any],
        expression: Callable[[_Expr], Any],
        **changes: Any,
    ) -> "Argument[Any, Any]":
        """A copy with each shape rule and each expression converted."""
        kinds: dict[str, Callable[[Any], Any]] = {
            "shape": shape,
            "broadcasts_to": shape,
            "shapes": expression,
            "when": expression,
            "values": lambda bounds: bounds.map(expression),
        }
        for key, convert in kinds.items():
            if (rule := getattr(self, key)) is not None:
                changes[key] = convert(rule)
        return replace(self, **changes)

    def declared(self: "Arg", **changes: Any) -> "DeclaredArg":
        return self.converted(lambda rule: rule.declared, as_declared, **changes)

    def expressions(self: "Arg") -> Iterator[Expr]:
        """All that its rules hold, with a `Name` for each symbol in a pattern."""
        for rule in (self.shape, self.shapes, self.broadcasts_to, self.when):
            if isinstance(rule, ShapeRule):
                yield from rule.expressions()
            elif rule is not None:
                yield rule
        yield from (bound for bound in self.values or () if isinstance(bound, Expr))


def as_declared(expression: Expr) -> Any:
    """Its text, or the number that a spec wrote in its place."""
    if isinstance(expression, Constant) and not expression.text:
        return expression.value
    return expression.text


Arg: TypeAlias = Argument[ShapeRule, Expr]
DeclaredArg: TypeAlias = Argument[DeclaredShape, str]
