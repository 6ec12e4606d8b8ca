"""What an op's page says of its function in a framework's subpackage."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from opwright_runtime.arrays.dtypes import Array

from ...spec.source import CheckedExample
from ..docs.code_blocks import WIDTH, call_lines
from ..docs.printed import printed
from ..python.view import CheckView, ExampleView, PythonOp


@dataclass(frozen=True)
class Section:
    schema: str = ""
    example: str = ""
    left_out: str = ""
    """Why the framework can't express the op."""

    def uses(self, module: str) -> bool:
        """Whether the example names a module, such as `np`."""
        return re.search(rf"\b{module}\.", self.example) is not None


class Notation(NamedTuple):
    """How an example writes a framework's tensors."""

    can_show: Callable[[Array], bool]
    tensor: Callable[[Array], str]
    as_array: str
    """Makes a numpy array of the tensor at `{}`."""


def example_in(notation: Notation, op: PythonOp) -> str:
    """The first example that the notation can show. Empty if there is none."""
    examples = (
        _code(notation, op, example, op.spec.example_calls["examples", index])
        for index, example in enumerate(op.examples)
        if len(example.statements) == 1 and not example.statements[0].raises
    )
    return next(filter(None, examples), "")


def _code(
    notation: Notation, op: PythonOp, example: ExampleView, checked: CheckedExample
) -> str:
    """Empty if the example has tensors that it can't show."""
    (statement,) = example.statements
    arrays = _arrays([*checked.inputs.values(), *checked.expected.values()])
    if not all(map(notation.can_show, arrays)):
        return ""
    inputs = {arg.python_name: arg for arg in op.inputs}
    lines, arguments = [], []
    for argument in statement.arguments:
        name, _, source = argument.partition("=")
        if (
            name in inputs
            and (value := checked.inputs.get(inputs[name].name)) is not None
        ):
            if inputs[name].mutable:
                lines.append(f"{source} = {_tensors(notation, value)}")
            elif inputs[name].dtype == op.inputs[0].dtype or not _stays_numbers(
                source, value
            ):
                source = _tensors(notation, value)
        arguments.append(f"{name}={source}")
    target = f"{statement.target} = " if statement.target else ""
    lines.append(call_lines(f"{target}ops.{statement.function}", arguments))
    for check in statement.checks:
        for each in _as_arrays(notation, check):
            lines += printed(each, example.tolerance, WIDTH)
    return "\n".join(lines)


def _stays_numbers(source: str, value: Any) -> bool:
    """Axes and sizes are best passed as they are."""
    return (
        "np." not in source and not isinstance(value, list) and value.dtype.kind == "i"
    )


def _arrays(value: Any) -> Iterator[Array]:
    if isinstance(value, list):
        for item in value:
            yield from _arrays(item)
    elif isinstance(value, np.ndarray):
        yield value


def _tensors(notation: Notation, value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(notation.tensor, value))}]"
    return notation.tensor(value)


def _as_arrays(notation: Notation, check: CheckView) -> Iterator[CheckView]:
    if isinstance(check.value, list) and check.value:
        for index, value in enumerate(check.value):
            item = replace(
                check, expression=f"{check.expression}[{index}]", value=value
            )
            yield from _as_arrays(notation, item)
    elif isinstance(check.value, np.ndarray):
        yield replace(check, expression=notation.as_array.format(check.expression))
    else:
        yield check
