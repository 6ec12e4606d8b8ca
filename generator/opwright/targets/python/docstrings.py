"""The docstrings of an op's function, class and setters."""

from collections.abc import Iterable, Iterator

from ...resolve.view import ArgView, AttrView, OpView
from .literals import LINE_LENGTH, docstring, literal, wrap
from .rule_wording import Wording

_QUOTES = 3


def for_function(op: OpView, seed: str = "") -> str:
    """`seed` is the entry for the parameter that takes a random op's seed."""
    width, wording = LINE_LENGTH - 4, _wording(op)
    arguments = [
        *(_describe_arg(wording, arg) for arg in op.inputs),
        *(f"{attr.python_name}: {_describe_attr(wording, attr)}" for attr in op.attrs),
    ]
    if seed:
        arguments.append(seed)
    if any(not attr.required for attr in op.attrs):
        arguments.append("attrs: The optional attrs together. A keyword beats it.")
    parts = [
        wrap(op.summary or f"Runs {op.name}.", width - _QUOTES),
        "" if op.deprecated is None else wrap(f"Deprecated. {op.deprecated}", width),
        wrap(op.description, width),
        _section("Args", arguments),
        _section("Returns", (_describe_arg(wording, arg) for arg in op.returned)),
        _section("Rules", _rules(wording)),
    ]
    return docstring("\n\n".join(filter(None, parts)), 4)


def for_class(op: OpView) -> str:
    width, function = LINE_LENGTH - 4, op.function_name
    parts = [
        wrap(op.summary, width - _QUOTES),
        wrap(f"This is the op as a graph node. `{function}` runs it at once.", width),
    ]
    return docstring("\n\n".join(filter(None, parts)), 4)


def for_setter(op: OpView, attr: AttrView) -> str:
    doc = attr.doc or f"Sets `{attr.python_name}`."
    default = attr.when_left_out or f"Defaults to {literal(attr.default, 'np')}."
    text = f"{doc}\n\n" + " ".join([*_attr_notes(_wording(op), attr), default])
    return docstring(wrap(text, LINE_LENGTH - 12 - _QUOTES), 12)


def _section(title: str, entries: Iterable[str]) -> str:
    lines = [wrap(entry, LINE_LENGTH - 8, "    ") for entry in entries]
    body = "\n".join(lines).replace("\n", "\n    ")
    return f"{title}:\n    {body}" if lines else ""


def _wording(op: OpView) -> Wording:
    return Wording(op, "`{}`".format)


def _rules(wording: Wording) -> Iterator[str]:
    for that, message, raises in wording.conditions():
        yield that + (message and f": {message}") + (raises and f" (or {raises})")
    yield from (f"{name} is {meaning}" for name, meaning in wording.names())


def _attr_notes(wording: Wording, attr: AttrView) -> list[str]:
    limits = "; ".join(wording.limits(attr))
    return [*filter(None, [limits and f"Takes {limits}.", *wording.history(attr)])]


def _describe_attr(wording: Wording, attr: AttrView) -> str:
    doc = attr.doc or f"The {attr.type} attr."
    return _with_notes(doc, [*_attr_notes(wording, attr), attr.when_left_out])


def _describe_arg(wording: Wording, arg: ArgView) -> str:
    is_pattern = isinstance(arg.shape, list)
    pattern = f"[{', '.join(map(str, arg.shape or ()))}]" if is_pattern else ""
    kind = f"{'list of ' if arg.is_list else ''}{arg.dtype}{pattern}"
    shapes = "; ".join(wording.shapes(arg)[bool(pattern) :])
    doc = _with_notes(arg.doc, [shapes and f"Shape: {shapes}.", *wording.notes(arg)])
    return f"{arg.python_name} ({kind}){': ' if doc else ''}{doc}"


def _with_notes(doc: str, notes: Iterable[str]) -> str:
    gap = "\n\n" if "\n" in doc else " "
    return gap.join(filter(None, [doc, " ".join(filter(None, notes))]))
