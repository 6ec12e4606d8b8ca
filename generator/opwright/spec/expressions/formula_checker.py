"""Finds the type of a gradient formula, or the first mistake in it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from opwright_runtime.gradients.formulas import has_gradients

from ...diagnostics import suggest
from .checker import Checker, Context, Meaning, check_text, wrong_type
from .parser import ExpressionError, Node
from .types import ANY, FLOAT, Type, record_of

TENSOR = Type("tensor")
_ON_TENSORS = ("+", "-", "*", "/", "neg")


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
        self._outputs = outputs
        self._library = library

    def type_of(self, node: Node, context: Context) -> Type:
        if node.head == "grad":
            return self._grad(node.parts[0])
        if node.head == "conj":
            return self.expect(node.parts[0], context, TENSOR, FLOAT)
        if node.head == "lib":
            return self._library_call(node, context)
        return super().type_of(node, context)

    def _let(self, node: Node, definition: Node, context: Context) -> Type:
        return self._rules._let(node, definition, context)

    def _grad(self, output: Node) -> Type:
        (name,) = output.parts
        if name not in self._outputs:
            known = f"; the outputs are {', '.join(self._outputs) or 'none'}"
            message = f"no output is named {name!r}"
            message += suggest(name, self._outputs) or known
            raise ExpressionError(output.offset, "unknown-name", message)
        if not may_have_gradients(self._outputs[name]):
            message = (
                f"{name} holds no floats or complex numbers, so it has no gradient"
            )
            raise wrong_type(output, message)
        return self._outputs[name]

    def _arithmetic(self, node: Node, context: Context) -> Type:
        types = [self.type_of(part, context) for part in node.parts]
        if not any(each.kind == "tensor" for each in types):
            return self._arithmetic_of(node, types)
        if node.head not in _ON_TENSORS:
            message = (
                f"tensors take + - * /, but no {node.head}; call a function of lib"
            )
            raise wrong_type(node, message)
        for part, found in zip(node.parts, types, strict=True):
            if not (found.fits(TENSOR) or found.fits(FLOAT)):
                raise wrong_type(part, f"expected a tensor or a number, got {found}")
        return TENSOR

    def _if(self, node: Node, context: Context) -> Type:
        condition, a, b = node.parts
        self._truth(condition, context)
        first = self.type_of(a, context.assuming(condition, True))
        second = self.type_of(b, context.assuming(condition, False))
        if first.holds_tensors() and is_zero(b):
            return first
        if second.holds_tensors() and is_zero(a):
            return second
        return self._joined(node, first, second)

    def _library_call(self, node: Node, context: Context) -> Type:
        function, *arguments = node.parts
        (name,) = function.parts
        if name not in self._library:
            message = f"the library has no function {name!r}"
            message += suggest(name, self._library)
            raise ExpressionError(function.offset, "unknown-function", message)
        if (callee := self._library[name]()) is None:
            return ANY
        if callee.mutates or not callee.results:
            fault = "changes its input" if callee.mutates else "has no outputs"
            raise _bad_call(function, f"{name} {fault}, so no formula can call it")
        given = _bind(name, callee, arguments)
        for key, parameter in callee.parameters.items():
            if key in given:
                self._argument(f"{name}'s {key}", given[key], parameter, context)
            elif parameter.is_required:
                raise _bad_call(function, f"{name} needs {key}")
        results = callee.results
        return results[0] if len(results) == 1 else record_of(*results)

    def _argument(
        self, label: str, node: Node, parameter: Parameter, context: Context
    ) -> None:
        if node.head == "constant" and node.tree is None:
            if not parameter.takes_none:
                raise wrong_type(node, f"{label} is not optional")
            return
        if node.head == "name" and parameter.takes_none:
            context = replace(context, present=context.present | {node.tree})
        found, wanted = self.type_of(node, context), parameter.type
        if not _is_accepted(found, wanted):
            raise wrong_type(node, f"{label} must be {wanted}, got {found}")
        if node.head == "text" and not parameter.is_input:
            check_text(node, wanted)


def may_have_gradients(of: Type) -> bool:
    tensor = of.items[0] if of.kind == "tuple" else of
    return tensor.choices is None or any(map(has_gradients, tensor.choices))


def is_zero(node: Node) -> bool:
    """`0` stands for zeros of any shape."""
    return node.head == "constant" and node.tree == 0 and node.tree is not False


def _bind(name: str, callee: Callee, arguments: list[Node]) -> dict[str, Node]:
    given: dict[str, Node] = {}
    for position, argument in enumerate(arguments):
        if argument.head != "keyword":
            if position >= len(callee.positional):
                takes = ", ".join(callee.positional) or "nothing"
                raise _bad_call(argument, f"by position, {name} takes only {takes}")
            given[callee.positional[position]] = argument
            continue
        (key,) = argument.parts[0].parts
        if key not in callee.parameters:
            hint = suggest(key, callee.parameters)
            hint = hint or f"; it takes {', '.join(callee.parameters)}"
            raise _bad_call(argument, f"{name} has no parameter {key!r}{hint}")
        if key in given:
            raise _bad_call(argument, f"{name} gets {key} twice")
        given[key] = argument.parts[1]
    return given


def _is_accepted(found: Type, wanted: Type) -> bool:
    """Where a tensor is wanted, numbers and tuples of them do too."""
    if wanted.kind == "tensor":
        return found.kind == "tensor" or not found.holds_tensors()
    if wanted.kind == "tuple" and found.kind == "tuple":
        return all(_is_accepted(item, wanted.items[0]) for item in found.items)
    return found.fits(wanted)


def _bad_call(node: Node, message: str) -> ExpressionError:
    return ExpressionError(node.offset, "bad-call", message)
