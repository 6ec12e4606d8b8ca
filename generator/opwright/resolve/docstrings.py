"""The docstrings of an op's function, class and setters."""

from collections.abc import Iterable, Sequence

from opwright_runtime.shapes import format_shape

from ..spec.model import OpSpec
from .literals import LINE_LENGTH, docstring, literal, wrap
from .view import ArgView, AttrView

_QUOTES = 3


def summary_of(op: OpSpec) -> str:
    return " ".join(op.summary.split())


def for_function(
    op: OpSpec,
    deprecated: str | None,
    inputs: Sequence[ArgView],
    outputs: Sequence[ArgView],
    attrs: Sequence[AttrView],
) -> str:
    width = LINE_LENGTH - 4
    arguments = [
        *(_describe_arg(arg) for arg in inputs),
        *(
            f"{attr.python_name}: {attr.doc or f'The {attr.type} attr.'}"
            for attr in attrs
        ),
    ]
    if any(not attr.required for attr in attrs):
        arguments.append("attrs: The optional attrs together. A keyword beats it.")
    parts = [
        wrap(summary_of(op) or f"Runs {op.name}.", width - _QUOTES),
        "" if deprecated is None else wrap(f"Deprecated. {deprecated}", width),
        wrap(op.description, width),
        _section("Args", arguments),
        _section("Returns", (_describe_arg(arg) for arg in outputs)),
    ]
    return docstring("\n\n".join(filter(None, parts)), 4)


def for_class(op: OpSpec, function: str) -> str:
    width = LINE_LENGTH - 4
    parts = [
        wrap(summary_of(op), width - _QUOTES),
        wrap(f"This is the op as a graph node. `{function}` runs it at once.", width),
    ]
    return docstring("\n\n".join(filter(None, parts)), 4)


def for_setter(name: str, doc: str, default: object) -> str:
    text = (
        f"{doc.strip() or f'Sets `{name}`.'}\n\nDefaults to {literal(default, 'np')}."
    )
    return docstring(wrap(text, LINE_LENGTH - 12 - _QUOTES), 12)


def _section(title: str, entries: Iterable[str]) -> str:
    lines = [wrap(entry, LINE_LENGTH - 8, "    ") for entry in entries]
    body = "\n".join(lines).replace("\n", "\n    ")
    return f"{title}:\n    {body}" if lines else ""


def _describe_arg(arg: ArgView) -> str:
    shape = "" if arg.shape is None else format_shape(arg.shape)
    kind = f"{'list of ' if arg.is_list else ''}{arg.dtype}{shape}"
    return f"{arg.python_name} ({kind}){': ' if arg.doc else ''}{arg.doc}"
