"""Resolves an op's module in `NAME.torch`."""

import re

from ...resolve.view import ArgView, AttrView
from ..python.hints import attr_hints, input_hint, output_hint, result_hint
from ..python.imports import Imports
from ..python.literals import LINE_LENGTH, literal
from ..python.parameters import Parameter, declarations
from ..python.view import PythonOp
from .schemas import schema_of
from .view import OperatorView


class _TorchImports(Imports):
    def runtime(self, name: str) -> str:
        return super().runtime("Tensor" if name == "Array" else name)


def resolve_operator(op: PythonOp) -> OperatorView:
    imports = _TorchImports(op.names.all())

    def declare(parameter: Parameter) -> str:
        entry, default = parameter.entry, "None"
        if isinstance(entry, ArgView):
            hint = input_hint(entry, imports)
        else:
            hint = _attr_hint(entry, imports)
            default = literal(entry.default, imports.rt)
        return f"{entry.python_name}: {hint}" + f" = {default}" * parameter.has_default

    outputs = op.returned if len(op.returned) > 1 else []
    return OperatorView(
        rt=imports.rt,
        named_tuple=imports.use("NamedTuple") if outputs else "",
        type_alias=imports.use("TypeAlias"),
        schema=_in_lines(schema_of(op)),
        parameters=list(declarations(op, declare)),
        fields=[f"{arg.field}: {output_hint(op, arg, imports)}" for arg in outputs],
        result_hint=result_hint(op, imports),
        imports=imports.statements(),
    )


def _attr_hint(attr: AttrView, imports: Imports) -> str:
    """Only a dtype may be another library's object."""
    return attr_hints(attr, imports, numpy=attr.item_type == "dtype").accepted


def _in_lines(schema: str) -> str:
    """Adjacent literals, since no formatter breaks a long one."""
    lines = [""]
    for part in re.split(r"(?<=, )|(?= -> )", schema):
        if lines[-1] and len(lines[-1] + part) > LINE_LENGTH - len('    "",'):
            lines.append("")
        lines[-1] += part
    return " ".join(literal(line, "") for line in lines)
