"""The docstrings of an op's function, class and setters."""

from collections.abc import Iterable

from opwright_runtime.rules.declarations import format_rule

from ...resolve.view import ArgView, AttrView, OpView
from .literals import LINE_LENGTH, docstring, literal, wrap

_QUOTES = 3


def for_function(op: OpView) -> str:
    width = LINE_LENGTH - 4
    arguments = [
        *(_describe_arg(arg) for arg in op.inputs),
        *(f"{attr.python_name}: {_describe_attr(attr)}" for attr in op.attrs),
    ]
    if any(not attr.required for attr in op.attrs):
        arguments.append("attrs: The optional attrs together. A keyword beats it.")
    parts = [
        wrap(op.summary or f"Runs {op.name}.", width - _QUOTES),
        "" if op.deprecated is None else wrap(f"Deprecated. {op.deprecated}", width),
        wrap(op.description, width),
        _section("Args", arguments),
        _section("Returns", (_describe_arg(arg) for arg in op.outputs)),
    ]
    return docstring("\n\n".join(filter(None, parts)), 4)


def for_class(op: OpView) -> str:
    width, function = LINE_LENGTH - 4, op.function_name
    parts = [
        wrap(op.summary, width - _QUOTES),
        wrap(f"This is the op as a graph node. `{function}` runs it at once.", width),
    ]
    return docstring("\n\n".join(filter(None, parts)), 4)


def for_setter(attr: AttrView) -> str:
    doc = attr.doc or f"Sets `{attr.python_name}`."
    default = attr.when_left_out or f"Defaults to {literal(attr.default, 'np')}."
    text = f"{doc}\n\n{default}"
    return docstring(wrap(text, LINE_LENGTH - 12 - _QUOTES), 12)


def _section(title: str, entries: Iterable[str]) -> str:
    lines = [wrap(entry, LINE_LENGTH - 8, "    ") for entry in entries]
    body = "\n".join(lines).replace("\n", "\n    ")
    return f"{title}:\n    {body}" if lines else ""


def _describe_attr(attr: AttrView) -> str:
    return f"{attr.doc or f'The {attr.type} attr.'} {attr.when_left_out}".rstrip()


def _describe_arg(arg: ArgView) -> str:
    shape = "" if arg.shape is None else format_rule(arg.shape)
    kind = f"{'list of ' if arg.is_list else ''}{arg.dtype}{shape}"
    return f"{arg.python_name} ({kind}){': ' if arg.doc else ''}{arg.doc}"
