"""Turns a spec's examples into Python statements, for both its docs and its tests."""

from collections.abc import Mapping
from typing import Any

from ...resolve.identifiers import Scope
from ...resolve.op_names import OpNames
from ...resolve.view import OpView
from ...spec.examples import calls_of, reference_in, spec_name
from ...spec.model import Call, Entry, Example
from ...spec.source import Spec
from ...spec.values import attr_value, tensor_value
from .literals import LINE_LENGTH, docstring, imports_for, literal, wrap
from .view import CheckView, ExampleView, StatementView

_MODULE_NAMES = ("ops", "np", "ml_dtypes", "testing", "object", "print")


def resolve_example(
    example: Example, op: OpView, callees: Mapping[str, OpView]
) -> ExampleView:
    calls = list(calls_of(example))
    writer = _Writer({name for _, _, call in calls for name in _references(call)})
    statements = []
    for _, name, call in calls:
        callee = op if name is None else callees[name]
        statements.append(
            writer.statement(call, callee.spec, callee.names, name is None)
        )
    doc = example.doc.strip()
    return ExampleView(
        doc=doc,
        docstring=doc and docstring(wrap(doc, LINE_LENGTH - 10), 4),
        tolerance=example.tolerance,
        statements=statements,
        imports=sorted(writer.imports),
    )


def _references(call: Call) -> list[object]:
    values = call.inputs.values()
    items = (item for v in values for item in (v if isinstance(v, list) else [v]))
    return [name for name in map(reference_in, items) if name is not None]


def _by_spec_name(
    given: Mapping[str, Any], entries: Mapping[str, Entry]
) -> dict[str, Any]:
    found = {spec_name(key, entries): value for key, value in given.items()}
    return {name: found[name] for name in entries if name in found}


class _Writer:
    def __init__(self, referenced: set[object]) -> None:
        self.imports: set[str] = set()
        self._referenced = referenced
        self._expressions: dict[object, str] = {}

    def statement(
        self, call: Call, spec: Spec, names: OpNames, is_own: bool
    ) -> StatementView:
        op = spec.op
        inputs = _by_spec_name(call.inputs, op.inputs)
        arguments = []
        for name, arg in op.inputs.items():
            # An optional input that comes before a required one has no default.
            value = self._tensors(inputs.get(name), op.is_list(arg))
            if name in inputs or _precedes_required(spec, name):
                arguments.append(f"{names.input_params[name]}={value}")
        for name, given in _by_spec_name(call.attrs, op.attrs).items():
            attr = spec.signature.passed_by_name[name]
            if attr.item_type == "string" and given is not None:
                # `!!binary` gives bytes, where the function's signature asks for str.
                given = list(attr.check(given)) if attr.is_list else attr.check(given)
            source = self._literal(attr_value(attr, given))
            arguments.append(f"{names.attr_params[name]}={source}")

        expected = _by_spec_name(call.outputs, op.outputs)
        target = ""
        if expected or self._referenced.intersection(op.outputs):
            target = self._bind(names)
        checks = []
        for name, value in expected.items():
            is_list = op.is_list(op.outputs[name])
            source = self._tensors(value, is_list)
            checks.append(CheckView(self._expressions[name], source, is_list))
        return StatementView(target, names.function, arguments, checks, is_own)

    def _bind(self, names: OpNames) -> str:
        """A variable for the call's result, which hides no output still reachable."""
        kept = (e for name, e in self._expressions.items() if name not in names.outputs)
        scope = Scope(
            [*_MODULE_NAMES, *(expression.partition(".")[0] for expression in kept)]
        )
        single = len(names.outputs) == 1
        target = scope.claim(next(iter(names.outputs.values())) if single else "out")
        for name, field in names.outputs.items():
            self._expressions[name] = target if single else f"{target}.{field}"
        return target

    def _tensors(self, value: Any, is_list: bool) -> str:
        if is_list and isinstance(value, list):
            return f"[{', '.join(self._tensors(item, False) for item in value)}]"
        if reference_in(value) is not None:
            return self._expressions[reference_in(value)]
        return self._literal(tensor_value(value, "a tensor"))

    def _literal(self, value: object) -> str:
        self.imports |= imports_for(value)
        return literal(value, "np")


def _precedes_required(spec: Spec, name: str) -> bool:
    names = list(spec.op.inputs)
    return any(not spec.op.inputs[n].optional for n in names[names.index(name) :])
