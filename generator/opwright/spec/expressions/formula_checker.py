"""Finds the type of a gradient formula, or the first mistake in it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from opwright_runtime.gradients.formulas import has_gradients
from opwright_runtime.model import expressions as e
from opwright_runtime.model.expressions import Expr
from opwright_runtime.model.tensor_expressions import AddAxes, Conj, Grad, LibraryCall
from opwright_runtime.model.types import ANY, FLOAT, Type, record_of

from ...diagnostics import suggest
from .checker import Checker, Context, Meaning, check_text, wrong_type
from .formula_parser import LIBRARY, TENSOR_INDICES
from .parser import ExpressionError

TENSOR = Type("tensor")
_ON_TENSORS = ("+", "-", "*", "/")


class Parameter(NamedTuple):
    type: Type
    is_input: bool
    is_required: bool
    takes_none: bool


class Callee(NamedTuple):
    """A function of the library."""

    parameters: Mapping[str, Parameter]
    positional: list[str]
    results: list[Type]
    mutates: bool


class FormulaChecker(Checker):
    def __init__(
        self,
        meanings: Mapping[str, list[Meaning]],
        outputs: Mapping[str, Type],
        mutable: Mapping[str, Type],
        library: Mapping[str, Callable[[], Callee | None]],
    ) -> None:
        """`library` gives None for a function whose own spec is too faulty to tell."""
        # `when` already says when an optional output exists, so it needs no guard.
        both = {
            name: [*meanings.get(name, []), Meaning("an output", of, may_be_none=True)]
            for name, of in outputs.items()
        }
        super().__init__({**meanings, **both})
        self._rules = Checker(meanings)
        self._results = {**mutable, **outputs}
        self._library = library

    def _let(self, node: e.Name, definition: Expr, context: Context) -> Type:
        return self._rules._let(node, definition, context)

    def _Grad(self, node: Grad, context: Context) -> Type:
        name = node.of.name
        if name not in self._results:
            known = f"; the outputs are {', '.join(self._results) or 'none'}"
            message = f"no output is named {name!r}"
            message += suggest(name, self._results) or known
            raise ExpressionError(node.of.offset, "unknown-name", message)
        if not may_have_gradients(self._results[name]):
            message = (
                f"{name} holds no floats or complex numbers, so it has no gradient"
            )
            raise wrong_type(node.of, message)
        return self._results[name]

    def _Conj(self, node: Conj, context: Context) -> Type:
        return self.expect(node.value, context, TENSOR, FLOAT)

    def _AddAxes(self, node: AddAxes, context: Context) -> Type:
        rank = self.expect(node.tensor, context, TENSOR).rank
        if rank is not None and node.index.count(":") > rank:
            raise wrong_type(node, f"a tensor of rank {rank} has too few axes")
        return TENSOR

    def _indexed(self, node: e.Index | e.Slice, items: Type, context: Context) -> Type:
        if items.kind != "tensor":
            return super()._indexed(node, items, context)
        if len(node.operands) > 1:
            raise wrong_type(node, TENSOR_INDICES)
        return items

    def _Arithmetic(self, node: e.Arithmetic, context: Context) -> Type:
        types = [self.type_of(part, context) for part in node.terms]
        if not any(each.kind == "tensor" for each in types):
            return self._arithmetic_of(node, types)
        if node.symbol not in _ON_TENSORS:
            message = (
                f"tensors take + - * /, but no {node.symbol}; call a function of lib"
            )
            raise wrong_type(node, message)
        for part, found in zip(node.terms, types, strict=True):
            if not (found.fits(TENSOR) or found.fits(FLOAT)):
                raise wrong_type(part, f"expected a tensor or a number, got {found}")
        return TENSOR

    def _If(self, node: e.If, context: Context) -> Type:
        first, second = self._branches(node, context)
        if first.holds_tensors() and is_zero(node.otherwise):
            return first
        if second.holds_tensors() and is_zero(node.then):
            return second
        return self._joined(node, first, second)

    def _LibraryCall(self, node: LibraryCall, context: Context) -> Type:
        name = node.function
        function = e.Name(name, offset=node.offset + len(LIBRARY) + 1)
        if name not in self._library:
            message = f"the library has no function {name!r}"
            message += suggest(name, self._library)
            raise ExpressionError(function.offset, "unknown-function", message)
        if (callee := self._library[name]()) is None:
            return ANY
        if callee.mutates or not callee.results:
            fault = "changes its input" if callee.mutates else "has no outputs"
            raise _bad_call(function, f"{name} {fault}, so no formula can call it")
        given = _bind(node, callee)
        for key, parameter in callee.parameters.items():
            if key in given:
                self._argument(f"{name}'s {key}", given[key], parameter, context)
            elif parameter.is_required:
                raise _bad_call(function, f"{name} needs {key}")
        results = callee.results
        return results[0] if len(results) == 1 else record_of(*results)

    def _argument(
        self, label: str, node: Expr, parameter: Parameter, context: Context
    ) -> None:
        if node == e.Constant(None):
            if not parameter.takes_none:
                raise wrong_type(node, f"{label} is not optional")
            return
        if isinstance(node, e.Name) and parameter.takes_none:
            context = replace(context, present=context.present | {node.name})
        found, wanted = self.type_of(node, context), parameter.type
        if not _is_accepted(found, wanted):
            raise wrong_type(node, f"{label} must be {wanted}, got {found}")
        if not parameter.is_input:
            check_text(node, wanted)


def may_have_gradients(of: Type) -> bool:
    tensor = of.items[0] if of.kind == "tuple" else of
    return tensor.choices is None or any(map(has_gradients, tensor.choices))


def is_zero(node: Expr) -> bool:
    """`0` stands for zeros of any shape."""
    return isinstance(node, e.Constant) and node.value == 0 and node.value is not False


def _bind(call: LibraryCall, callee: Callee) -> dict[str, Expr]:
    name = call.function
    if extra := call.arguments[len(callee.positional) :]:
        takes = ", ".join(callee.positional) or "nothing"
        raise _bad_call(extra[0], f"by position, {name} takes only {takes}")
    given = dict(zip(callee.positional, call.arguments, strict=False))
    for keyword in call.keywords:
        key = keyword.name
        if key not in callee.parameters:
            hint = suggest(key, callee.parameters)
            hint = hint or f"; it takes {', '.join(callee.parameters)}"
            raise _bad_call(keyword, f"{name} has no parameter {key!r}{hint}")
        if key in given:
            raise _bad_call(keyword, f"{name} gets {key} twice")
        given[key] = keyword.value
    return given


def _is_accepted(found: Type, wanted: Type) -> bool:
    """Where a tensor is wanted, numbers and tuples of them do too."""
    if wanted.kind == "tensor":
        return found.kind == "tensor" or not found.holds_tensors()
    if wanted.kind == "tuple" and found.kind == "tuple":
        return all(_is_accepted(item, wanted.items[0]) for item in found.items)
    return found.fits(wanted)


def _bad_call(node: Expr, message: str) -> ExpressionError:
    return ExpressionError(node.offset, "bad-call", message)
