"""Adds tensors, `grad`, `conj` and calls of the library to the rules' expressions."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..errors import UnimplementedError
from ..model import inference
from ..model.applied_rules import AppliedRules
from ..model.evaluation import Evaluator
from ..model.operations import ARITHMETIC
from ..model.signature import Signature
from ..model.trees import Tree
from ..shapes import TensorInfo
from .arrays import Arrays
from .formulas import has_gradients

_OPERATORS: dict[str, Callable[..., Any]] = {
    "neg": operator.neg,
    **{symbol: ARITHMETIC[symbol] for symbol in "+-*/"},
}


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
    ) -> None:
        self._signature = signature
        self._arrays = arrays
        self._attrs = attrs
        self.inputs = {
            arg.name: self._wrap(entry)
            for arg, entry in zip(signature.inputs, inputs, strict=True)
        }
        names = [arg.name for arg in signature.outputs]
        self._outputs = dict(zip(names, map(self._wrap, outputs), strict=True))
        self._grads = dict(zip(names, grads, strict=True))
        plain = {
            attr.name: attrs[attr.name]
            for attr in signature.passed
            if not (attr.axis_of or attr.passable or attr.item_type == "tensor")
        }
        values = {**self._outputs, **plain, **self.inputs}
        stated = {k: v for k, v in attrs.items() if k not in signature.inferred}
        absent = {name for name, v in {**stated, **values}.items() if v is None}
        absent.update(
            a.name for a in signature.inputs if a.optional and not values[a.name]
        )
        super().__init__(values, absent, {}, signature.rules.trees, arrays.sizes)

    @cached_property
    def _rules(self) -> AppliedRules:
        """Most formulas use no size or let, and so are spared this."""
        inputs = [*self.inputs.values()]
        sizes = self._arrays.sizes
        return inference.infer(self._signature, inputs, self._attrs, sizes=sizes).rules

    def _look_up(self, name: str) -> Any:
        return self.values[name] if name in self.values else self._rules.value_of(name)

    def value_of(self, tree: Tree, local: Mapping[str, Any] = {}) -> Any:
        head = tree[0] if type(tree) is tuple else None
        if head == "grad":
            return self._grad(self._outputs[tree[1]], self._grads[tree[1]])
        if head == "lib":
            return self._call(tree, local)
        if head == "conj":
            return self._conj(self.value_of(tree[1], local))
        if head in _OPERATORS:
            return self._arithmetic(head, self._operands(tree, local))
        return super().value_of(tree, local)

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

    def _arithmetic(self, head: str, operands: Sequence[Any]) -> Any:
        tensors = [each for each in operands if isinstance(each, TensorInfo)]
        if not tensors:
            symbol, both = ("-", (0, *operands)) if head == "neg" else (head, operands)
            return self.operations.arithmetic(symbol, *both)
        if any(each is None for each in operands):
            raise _unknown("a number")
        shapes = [each.shape for each in tensors]
        if all(type(size) is int for shape in shapes for size in shape or ()):
            self.operations.broadcast(*shapes)  # for its error
        dtype = _common_dtype(head, operands)
        arguments = [
            self.array_of(each, dtype) if isinstance(each, TensorInfo) else each
            for each in operands
        ]
        # A number can widen the result: bfloat16 times a float is float32 in numpy.
        return self._wrap(self._arrays.cast(_OPERATORS[head](*arguments), dtype))

    def array_of(self, tensor: TensorInfo, dtype: str | None) -> Any:
        if not isinstance(tensor, Tensor):  # an attr
            return self._arrays.cast(tensor.value, str(dtype))
        if tensor.dtype == dtype:
            return tensor.array
        return self._arrays.cast(tensor.array, str(dtype))

    def _call(self, tree: Tree, local: Mapping[str, Any]) -> Any:
        _, (_, name), *arguments = tree
        positional, keywords = [], {}
        for argument in arguments:
            if type(argument) is tuple and argument[0] == "keyword":
                keywords[argument[1][1]] = self._argument(argument[2], local)
            else:
                positional.append(self._argument(argument, local))
        return self._wrap(self._arrays.function(name)(*positional, **keywords))

    def _argument(self, tree: Tree, local: Mapping[str, Any]) -> Any:
        """What is absent is passed on as None, and so is its gradient."""
        name = tree[1] if type(tree) is tuple and tree[0] == "grad" else tree
        if name is None or (name in self.absent and name not in local):
            return None
        value = self.value_of(tree, local)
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


def _common_dtype(head: str, operands: Sequence[Any]) -> str:
    """Array libraries promote differently, so formulas have a rule of their own."""
    names = {str(each.dtype) for each in operands if isinstance(each, TensorInfo)}
    inexact = {name for name in names if has_gradients(name)}
    kinds = {type(each) for each in operands}
    if complex in kinds:
        inexact.add("complex64")
    if not inexact:
        if head == "/" or float in kinds:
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
