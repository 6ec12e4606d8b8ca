"""What an op's page says of its function in `NAME.torch`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array

from ...spec.source import CheckedExample
from ..docs.code_blocks import WIDTH, call_lines
from ..docs.printed import printed
from ..python.literals import literal, plain_values
from ..python.view import CheckView, ExampleView, PythonOp
from .schemas import schema_of

# `Tensor.numpy`, by which an example prints, refuses the narrow ones.
_SHOWN_DTYPES = set(dtypes.IN_TORCH).difference(dtypes.NARROW)
_USUAL_DTYPES = ("bool", "int64", "float32")


@dataclass(frozen=True)
class TorchSection:
    schema: str = ""
    example: str = ""
    uses_numpy: bool = False
    left_out: str = ""
    """Why PyTorch can't express the op."""


def torch_section(op: PythonOp) -> TorchSection:
    examples = (
        _code(op, example, op.spec.example_calls["examples", index])
        for index, example in enumerate(op.examples)
        if len(example.statements) == 1 and not example.statements[0].raises
    )
    code = next(filter(None, examples), "")
    return TorchSection(schema=schema_of(op), example=code, uses_numpy="np." in code)


def _code(op: PythonOp, example: ExampleView, checked: CheckedExample) -> str:
    """Empty if the example has tensors that it can't show."""
    (statement,) = example.statements
    arrays = _arrays([*checked.inputs.values(), *checked.expected.values()])
    if not _SHOWN_DTYPES.issuperset(dtypes.name_of(array.dtype) for array in arrays):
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
                lines.append(f"{source} = {_tensors(value)}")
            elif inputs[name].dtype == op.inputs[0].dtype or not _stays_numbers(
                source, value
            ):
                source = _tensors(value)
        arguments.append(f"{name}={source}")
    target = f"{statement.target} = " if statement.target else ""
    lines.append(call_lines(f"{target}ops.{statement.function}", arguments))
    for check in statement.checks:
        for each in _as_arrays(check):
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


def _tensors(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_tensors, value))}]"
    name = dtypes.name_of(value.dtype)
    if not value.size:
        dtype = f", dtype=torch.{name}" * (name != "float32")
        return f"torch.empty({literal(value.shape, 'torch')}{dtype})"
    dtype = f", dtype=torch.{name}" * (name not in _USUAL_DTYPES)
    return f"torch.tensor({literal(plain_values(value), 'torch')}{dtype})"


def _as_arrays(check: CheckView) -> Iterator[CheckView]:
    if isinstance(check.value, list) and check.value:
        for index, value in enumerate(check.value):
            item = replace(
                check, expression=f"{check.expression}[{index}]", value=value
            )
            yield from _as_arrays(item)
    elif isinstance(check.value, np.ndarray):
        yield replace(check, expression=f"{check.expression}.numpy()")
    else:
        yield check
