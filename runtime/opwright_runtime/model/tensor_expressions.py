"""The expressions that only a gradient formula may hold, as they work on tensors."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .expressions import Expr, Locals, Name

if TYPE_CHECKING:
    from .evaluation import Evaluator


class TensorExpr(Expr):
    def evaluate(self, scope: "Evaluator", local: Locals) -> Any:
        return scope.on_tensors(self, local)


@dataclass(frozen=True)
class Grad(TensorExpr):
    of: Name
    """An output, or a mutable input."""


@dataclass(frozen=True)
class Conj(TensorExpr):
    value: Expr


@dataclass(frozen=True)
class AddAxes(TensorExpr):
    """As in `x[..., None]`."""

    tensor: Expr
    index: tuple[str, ...]
    """Each is `:`, `...` or `None`."""


@dataclass(frozen=True)
class Keyword(Expr):
    name: str
    value: Expr


@dataclass(frozen=True)
class LibraryCall(TensorExpr):
    """As in `lib.sum(x, -1, keep_dims=True)`."""

    function: str
    arguments: tuple[Expr, ...]
    keywords: tuple[Keyword, ...] = ()


def grads_in(formula: Expr) -> list[str]:
    """The name in each `grad(...)`."""
    return [part.of.name for part in formula.walk() if isinstance(part, Grad)]


def functions_in(formula: Expr) -> list[str]:
    """The name in each `lib.NAME(...)`."""
    return [part.function for part in formula.walk() if isinstance(part, LibraryCall)]
