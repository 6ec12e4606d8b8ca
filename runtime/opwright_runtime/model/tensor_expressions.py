"""The expressions that only a gradient formula may hold, as they work on tensors."""

from typing import TYPE_CHECKING, Any

from .expressions import Expr, Locals, Name
from .records import record

if TYPE_CHECKING:
    from .evaluation import Evaluator


class TensorExpr(Expr):
    def evaluate(self, scope: "Evaluator", local: Locals) -> Any:
        return scope.on_tensors(self, local)


@record()
class Grad(TensorExpr):
    of: Name
    """An output, or a mutable input."""


@record()
class Conj(TensorExpr):
    value: Expr


@record()
class AddAxes(TensorExpr):
    """As in `x[..., None]`."""

    tensor: Expr
    index: tuple[str, ...]
    """Each is `:`, `...` or `None`."""


@record()
class Keyword(Expr):
    name: str
    value: Expr


@record()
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
