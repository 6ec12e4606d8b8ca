"""Evaluates gradient formulas, which are expressions that also work on tensors."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..calls.overrides import op_of
from ..calls.seeds import with_seed
from ..errors import UnimplementedError
from ..model import inference
from ..model.applied_rules import AppliedRules
from ..model.evaluation import Evaluator
from ..model.expressions import Constant, Expr, Locals, Name
from ..model.operations import ARITHMETIC, RuleError
from ..model.signature import Signature
from ..model.tensor_expressions import AddAxes, Conj, Grad, LibraryCall
from ..shapes import TensorInfo
from .arrays import Arrays
from .formulas import has_gradients

_INDICES = {":": slice(None), "...": Ellipsis, "None": None}


class Tensor(TensorInfo):
    """A tensor of the array library, which the rules' expressions can look at."""

    __slots__ = ("_info", "array")

    def __init__(self, array: Any, info: TensorInfo) -> None:
        super().__init__(info.dtype, info.shape)
        self.array = array
        self._info = info

    @property
    def value(self) -> Array | None:
        return self._info.value


class FormulaEvaluator(Evaluator):
    """For one backward pass, whose arguments are those of `backward`."""

    def __init__(
        self,
        signature: Signature,
        arrays: Arrays,
        inputs: Sequence[Any],
        attrs: Mapping[str, Any],
        outputs: Sequence[Any],
        grads: Sequence[Any],
        seed: Any = None,
    ) -> None:
        self._seed = seed
        self._signature = signature
        self._arrays = arrays
        self._attrs = attrs
        self.inputs = {
            arg.name: self._wrap(entry)
            for arg, entry in zip(signature.inputs, inputs, strict=True)
        }
        names = [arg.name for arg in signature.outputs]
        made = dict(zip(names, map(self._wrap, outputs), strict=True))
        changed = [arg.name for arg in signature.inputs if arg.mutable]
        self._results = {name: self.inputs[name] for name in changed} | made
        self._grads = dict(zip([*names, *changed], grads, strict=False))
        plain = {
            attr.name: attrs[attr.name]
            for attr in signature.passed
            if not (attr.axis_of or attr.passable or attr.item_type == "tensor")
        }
        values = {**made, **plain, **self.inputs}
        stated = {k: v for k, v in attrs.items() if k not in signature.inferred}
        absent = {name for name, v in {**stated, **values}.items() if v is None}
        absent.update(
            a.name for a in signature.inputs if a.optional and not values[a.name]
        )
        super().__init__(values, absent, {}, arrays.sizes)

    @cached_property
    def _rules(self) -> AppliedRules:
        """Most formulas use no size or let, and so are spared this."""
        inputs = [*self.inputs.values()]
        sizes = self._arrays.sizes
        return inference.infer(self._signature, inputs, self._attrs, sizes=sizes).rules

    def look_up(self, name: str) -> Any:
        return self.values[name] if name in self.values else self._rules.value_of(name)

    def on_tensors(self, expression: Expr, local: Locals) -> Any:
        match expression:
            case Grad(Name(name)):
                return self._grad(self._results[name], self._grads.get(name))
            case Conj(value):
                return self._conj(value.evaluate(self, local))
            case AddAxes(tensor, index):
                return self._add_axes(tensor.evaluate(self, local), index)
            case LibraryCall(name, arguments, keywords):
                values = [self._argument(each, local) for each in arguments]
                named = {k.name: self._argument(k.value, local) for k in keywords}
                function = self._arrays.function(name)
                if self._seed is not None and op_of(function).random:
                    function = partial(with_seed, self._seed, function)
                return self._wrap(function(*values, **named))

    def either(self, *options: Callable[[], Any]) -> Any:
        raise _unknown("a condition")

    def _wrap(self, entry: Any) -> Any:
        if isinstance(entry, list | tuple):
            return tuple(map(self._wrap, entry))
        if entry is None or isinstance(entry, TensorInfo):
            return entry
        return Tensor(entry, self._arrays.describe(entry))

    def _grad(self, output: Any, grad: Any) -> Any:
        if type(output) is tuple:
            grads = [None] * len(output) if grad is None else grad
            return tuple(map(self._grad, output, grads))
        if output is None or not has_gradients(output.dtype):
            return 0
        if grad is None:
            grad = self._arrays.zeros(output.shape, output.dtype)
        return self._wrap(grad)

    def _conj(self, value: Any) -> Any:
        if not isinstance(value, TensorInfo):
            return value.conjugate() if isinstance(value, complex) else value
        if dtypes.kind_of(str(value.dtype)) != "complex":
            return value
        return self._wrap(self._arrays.conj(self.array_of(value, value.dtype)))

    def arithmetic(self, symbol: str, terms: Sequence[Any]) -> Any:
        tensors = [each for each in terms if isinstance(each, TensorInfo)]
        if not tensors:
            return super().arithmetic(symbol, terms)
        if any(each is None for each in terms):
            raise _unknown("a number")
        shapes = [each.shape for each in tensors]
        if all(type(size) is int for shape in shapes for size in shape or ()):
            self.operations.broadcast(*shapes)  # for its error
        dtype = _common_dtype(symbol, terms)
        # A number would be rounded to 16 bits, where a count of 70000 is infinite.
        is_widened = dtype in ("float16", "bfloat16") and len(tensors) < len(terms)
        working = "float32" if is_widened else dtype
        arguments = [
            self.array_of(each, working) if isinstance(each, TensorInfo) else each
            for each in terms
        ]
        apply = operator.neg if len(terms) == 1 else ARITHMETIC[symbol]
        return self._wrap(self._arrays.cast(apply(*arguments), dtype))

    def array_of(self, tensor: TensorInfo, dtype: str | None) -> Any:
        if not isinstance(tensor, Tensor):  # an attr
            return self._arrays.cast(tensor.value, str(dtype))
        if tensor.dtype == dtype:
            return tensor.array
        return self._arrays.cast(tensor.array, str(dtype))

    def _add_axes(self, tensor: Any, index: Sequence[str]) -> Any:
        if not isinstance(tensor, TensorInfo):  # the 0 of an absent output's gradient
            return tensor
        if index.count(":") > len(tensor.shape or ()):
            raise RuleError(f"a tensor of rank {tensor.rank} has too few axes")
        array = self.array_of(tensor, tensor.dtype)
        return self._wrap(array[tuple(_INDICES[item] for item in index)])

    def _argument(self, expression: Expr, local: Locals) -> Any:
        """What is absent is passed on as None, and so is its gradient."""
        named = expression.of if isinstance(expression, Grad) else expression
        name = named.name if isinstance(named, Name) else None
        if expression == Constant(None) or (name in self.absent and name not in local):
            return None
        value = expression.evaluate(self, local)
        # In a shape attr, None is a value like any other.
        return value if name in self._signature.tuple_attrs else _unwrap(value)


def _unwrap(value: Any) -> Any:
    if value is None:
        raise _unknown("an argument")
    if type(value) is tuple:
        return [*map(_unwrap, value)]
    if isinstance(value, Tensor):
        return value.array
    return value.value if isinstance(value, TensorInfo) else value


def _common_dtype(symbol: str, operands: Sequence[Any]) -> str:
    """Array libraries promote differently, so formulas have a rule of their own."""
    names = {str(each.dtype) for each in operands if isinstance(each, TensorInfo)}
    inexact = {name for name in names if has_gradients(name)}
    kinds = {type(each) for each in operands}
    if complex in kinds:
        inexact.add("complex64")
    if not inexact:
        if symbol == "/" or float in kinds:
            return "float64"
        return "int64" if len(names) > 1 or "bool" in names else names.pop()
    if len(inexact) == 1:
        return inexact.pop()
    is_double = not inexact.isdisjoint(("float64", "complex128"))
    if inexact.isdisjoint(dtypes.GROUPS["complexes"]):
        return "float64" if is_double else "float32"
    return "complex128" if is_double else "complex64"


def _unknown(what: str) -> UnimplementedError:
    return UnimplementedError(
        f"{what} in the gradient formula depends on a size or on a tensor's values, "
        "which aren't known while tracing"
    )
