"""An op's gradient formulas, and what can be told of them without running them."""

from collections.abc import Collection
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ..arrays import dtypes
from ..errors import UnimplementedError
from ..model.expressions import Absent, Access, Call, Expr, For, Index, Name, Slice
from ..model.signature import Signature
from ..model.tensor_expressions import Grad, grads_in


class Reads(NamedTuple):
    """Spec names. Of the other inputs and outputs, a `TensorInfo` is enough."""

    inputs: frozenset[str]
    outputs: frozenset[str]
    attrs: frozenset[str]
    """Those that are named. To work out sizes, `backward` still takes them all."""


class Formula(NamedTuple):
    inputs: tuple[str, ...]
    """Those whose gradients it gives."""
    expression: Expr
    reads: Reads


class Gradient:
    """The formulas of one op, which may have none."""

    def __init__(self, signature: Signature) -> None:
        self._signature = signature
        self.formulas = tuple(
            self._formula(*entry) for entry in signature.formulas.items()
        )
        self.inputs = frozenset(n for each in self.formulas for n in each.inputs)
        """The inputs that have a formula."""
        self.outputs = frozenset(
            n for f in self.formulas for n in grads_in(f.expression)
        )
        """The differentiable outputs, and each mutable input whose new value is."""

    def formulas_for(self, wanted: Collection[str]) -> list[Formula]:
        for name in wanted:
            if name not in self.inputs:
                raise UnimplementedError(f"the spec has no gradient formula for {name}")
        return [f for f in self.formulas if any(name in wanted for name in f.inputs)]

    def reads(self, wanted: Collection[str]) -> Reads:
        """What must be kept to find the gradients of these inputs."""
        found = [f.reads for f in self.formulas if any(n in wanted for n in f.inputs)]
        return Reads(
            frozenset(name for each in found for name in each.inputs),
            frozenset(name for each in found for name in each.outputs),
            frozenset(name for each in found for name in each.attrs),
        )

    def _formula(self, inputs: tuple[str, ...], expression: Expr) -> Formula:
        signature = self._signature
        named = expression.names(signature.lets)
        own = _elements_read(expression)
        lets = (signature.lets[name] for name in named if name in signature.lets)
        reads = Reads(
            frozenset(own.union(*map(_elements_read, lets))).intersection(
                arg.name for arg in signature.inputs
            ),
            frozenset(own).intersection(arg.name for arg in signature.outputs),
            frozenset(named).intersection(signature.attrs),
        )
        return Formula(inputs, expression, reads)


_GRADIENTS: WeakKeyDictionary[Any, Gradient] = WeakKeyDictionary()


def gradient_of(op: Any) -> Gradient:
    """For an `Op`."""
    if op not in _GRADIENTS:
        _GRADIENTS[op] = Gradient(op.signature)
    return _GRADIENTS[op]


def has_gradients(dtype: str | None) -> bool:
    return dtype is not None and dtypes.kind_of(dtype) in ("float", "complex")


def _elements_read(expression: Expr) -> set[str]:
    """The names that are used for more than their shapes and dtypes."""
    match expression:
        case Name(name):
            return {name}
        case Access(tensor) if not expression.reads_elements:
            return _read_to_pick(tensor)
        case Call("len", (items,)):
            return _read_to_pick(items)
        case Absent() | Grad():
            return set()
        case For(_, source):
            inner = set().union(*map(_elements_read, expression.operands[1:]))
            reads_items = not inner.isdisjoint(expression.variables)
            of_source = (_elements_read if reads_items else _read_to_pick)(source)
            return (inner - expression.variables) | of_source
    return set().union(*map(_elements_read, expression.operands))


def _read_to_pick(expression: Expr) -> set[str]:
    """As `_elements_read`, for tensors that are only picked out, as by `values[:i]`."""
    if isinstance(expression, Index | Slice):
        items, *positions = expression.operands
        return _read_to_pick(items).union(*map(_elements_read, positions))
    return set() if isinstance(expression, Name) else _elements_read(expression)
