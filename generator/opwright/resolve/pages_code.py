"""The code blocks of an op's page: signatures, the diagram and examples."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from .literals import literal
from .pages_view import ExampleEntry
from .view import ArgView, AttrView, CheckView, ExampleView

_WIDTH = 76
_DTYPE_HINTS = ("DTypeLike", "Sequence[DTypeLike]")
_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""


def unqualified(source: str, rt: str) -> str:
    """Python source without the name under which its module imports the runtime."""
    if f"{rt}." not in source:
        return source
    return re.sub(rf"({_STRING})|\b{rt}\.", lambda found: found[1] or "", source)


def call(head: str, arguments: Sequence[str], tail: str = "") -> str:
    one_line = f"{head}({', '.join(arguments)}){tail}"
    if len(one_line) <= _WIDTH or not arguments:
        return one_line
    return "".join([f"{head}(\n", *(f"    {a},\n" for a in arguments), ")", tail])


def keyword(name: str, attr: AttrView, rt: str) -> str:
    default = "" if attr.required else f" = {literal(attr.default, 'np')}"
    return f"{name}: {hint_of(attr, rt)}{default}"


def hint_of(attr: AttrView, rt: str, stored: bool = False) -> str:
    if attr.item_type != "dtype":
        return unqualified(attr.stored_hint if stored else attr.hint, rt)
    # A page lists the dtypes once, since they can run to several lines.
    item, items = ("str", "tuple[str, ...]") if stored else _DTYPE_HINTS
    absent = " | None" if attr.default is None and not attr.required else ""
    return (items if attr.is_list else item) + absent


def diagram(
    name: str,
    inputs: Sequence[ArgView],
    attrs: Sequence[AttrView],
    outputs: Sequence[ArgView],
) -> str:
    """A box that holds the attrs, with inputs to its left and outputs to its right."""
    left, right = [*map(_label, inputs)], [*map(_label, outputs)]
    inside = [name, *(f"· {attr.python_name}" for attr in attrs)]
    width = max(map(len, inside))
    margin = max((len(label) + 3 for label in left), default=0)
    lines = [f"{'':{margin}}┌{'─' * (width + 2)}┐"]
    for source, label, result in zip_longest(left, inside, right, fillvalue=""):
        before = f"{source} ─►" if source else ""
        after = f"├─► {result}" if result else "│"
        lines.append(f"{before:>{margin}}│ {label:{width}} {after}")
    lines.append(f"{'':{margin}}└{'─' * (width + 2)}┘")
    return "\n".join(lines)


def _label(arg: ArgView) -> str:
    return (
        f"{arg.python_name}{'[]' if arg.is_list else ''}{'?' if arg.optional else ''}"
    )


def example_entry(example: ExampleView, doc: str) -> ExampleEntry:
    lines, arguments = [], ""
    for statement in example.statements:
        target = f"{statement.target} = " if statement.target else ""
        lines.append(call(f"{target}ops.{statement.function}", statement.arguments))
        arguments += lines[-1]
        for check in statement.checks:
            lines += _shown(check)
    imports = [i for i in example.imports if f"{i.split()[-1]}." in arguments]
    return ExampleEntry(doc, imports, "\n".join(lines))


def _shown(check: CheckView) -> Iterator[str]:
    """A statement that prints a result, with the expected value as a comment."""
    statement = f"print({check.expression})"
    if len(statement) + len(check.expected) + 4 <= _WIDTH:
        yield f"{statement}  # {check.expected}"
    else:
        yield statement
        yield from (f"# {line}" for line in textwrap.wrap(check.expected, _WIDTH - 2))
