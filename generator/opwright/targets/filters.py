"""The filters that every template has. docs/templates.md lists them, so they stay."""

from ..diagnostics import printable
from ..render.target import Filters
from ..resolve.identifiers import camel_case, snake_case
from .cpp import cpp_literal, cpp_name
from .python.literals import literal


def python_literal(value: object) -> str:
    return literal(value, "np")


def comment(text: str, prefix: str) -> str:
    """Each line of `text` after `prefix`, and ended."""
    # In C, a backslash at the end of a line makes a comment of the next line too.
    lines = (prefix + printable(line.expandtabs()) for line in text.splitlines())
    return "".join(line.rstrip("\\ ") + "\n" for line in lines)


FILTERS: Filters = {
    "snake_case": snake_case,
    "camel_case": camel_case,
    "cpp_name": cpp_name,
    "python_literal": python_literal,
    "cpp_literal": cpp_literal,
    "comment": comment,
}
