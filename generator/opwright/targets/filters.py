"""The filters that every template has. docs/templates.md lists them, so they stay."""

from ..render.target import Filters
from ..resolve.identifiers import camel_case, snake_case
from .cpp import comment, cpp_literal, cpp_name
from .python.literals import literal


def python_literal(value: object) -> str:
    return literal(value, "np")


FILTERS: Filters = {
    "snake_case": snake_case,
    "camel_case": camel_case,
    "cpp_name": cpp_name,
    "python_literal": python_literal,
    "cpp_literal": cpp_literal,
    "comment": comment,
}
