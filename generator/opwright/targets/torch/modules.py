"""Resolves an op's module in `NAME.torch`."""

import re

from ..frameworks.modules import resolve_operator
from ..frameworks.view import OperatorView
from ..python.imports import Imports
from ..python.literals import LINE_LENGTH, literal
from ..python.view import PythonOp
from .schemas import schema_of


class _TorchImports(Imports):
    def runtime(self, name: str) -> str:
        return super().runtime("Tensor" if name == "Array" else name)


def resolve_module(op: PythonOp) -> OperatorView:
    return resolve_operator(op, _TorchImports(op.names.all()), _in_lines(schema_of(op)))


def _in_lines(schema: str) -> str:
    """Adjacent literals, since no formatter breaks a long one."""
    lines = [""]
    for part in re.split(r"(?<=, )|(?= -> )", schema):
        if lines[-1] and len(lines[-1] + part) > LINE_LENGTH - len('    "",'):
            lines.append("")
        lines[-1] += part
    return " ".join(literal(line, "") for line in lines)
