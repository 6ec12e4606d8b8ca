"""Resolves an op's module in a framework's subpackage."""

from ...resolve.view import ArgView, AttrView
from ..python.docstrings import for_function
from ..python.hints import attr_hints, input_hint, output_hint, result_hint
from ..python.imports import Imports
from ..python.literals import literal
from ..python.parameters import Parameter, declarations
from ..python.view import PythonOp
from .view import OperatorView


def resolve_operator(
    op: PythonOp, imports: Imports, schema: str = "", key: str = ""
) -> OperatorView:
    def declare(parameter: Parameter) -> str:
        entry, default = parameter.entry, "None"
        if isinstance(entry, ArgView):
            hint = input_hint(entry, imports)
        else:
            hint = _attr_hint(entry, imports)
            default = literal(entry.default, imports.rt)
        return f"{entry.python_name}: {hint}" + f" = {default}" * parameter.has_default

    outputs = (
        [arg for arg in op.outputs if not arg.saved] if len(op.returned) > 1 else []
    )
    return OperatorView(
        rt=imports.rt,
        named_tuple=imports.use("NamedTuple") if outputs else "",
        type_alias=imports.use("TypeAlias"),
        schema=schema,
        key=key,
        docstring=(
            for_function(op, f"{key}: The random key that decides the result.")
            if key
            else op.module.function_docstring
        ),
        parameters=list(declarations(op, declare)),
        fields=[f"{arg.field}: {output_hint(op, arg, imports)}" for arg in outputs],
        result_hint=result_hint(op, imports),
        imports=imports.statements(),
    )


def _attr_hint(attr: AttrView, imports: Imports) -> str:
    """Only a dtype may be another library's object."""
    return attr_hints(attr, imports, numpy=attr.item_type == "dtype").accepted
