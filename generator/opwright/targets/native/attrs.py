"""The members of an op's `Attrs` struct."""

from collections.abc import Iterator
from typing import Any

from ...resolve.identifiers import camel_case
from ...resolve.view import AttrView, OpView
from ..cpp import cpp_literal
from ..python.rule_wording import Wording
from .names import CppScope
from .view import AttrField

_SIZES = "std::vector<std::int64_t>"
_ITEM_TYPES = {
    "int": "std::int64_t",
    "float": "double",
    "bool": "bool",
    "number": "opwright::Number",
    "string": "std::string",
    "dtype": "std::string",
    "shape": f"std::optional<{_SIZES}>",
}


def has_cpp_type(attr: AttrView) -> bool:
    return attr.item_type in _ITEM_TYPES


def attr_fields(op: OpView) -> Iterator[AttrField]:
    members = CppScope(["Attrs"])
    for attr in filter(has_cpp_type, op.attrs):
        item = _ITEM_TYPES[attr.item_type]
        whole = parameter = f"std::vector<{item}>" if attr.is_list else item
        if attr.type == "shape":
            parameter = _SIZES
        elif attr.default is None and not attr.required:
            whole = f"std::optional<{whole}>"
        word = attr.python_name.rstrip("_")
        yield AttrField(
            spec_name=attr.name,
            name=members.claim(f"{word}_"),
            type=whole,
            doc=_doc(op, attr),
            initializer="{}" if attr.default is None else f" = {_default(attr)}",
            setter=members.claim(attr.setter or camel_case(word)),
            parameter=parameter,
            is_moved=parameter.startswith(("std::vector", "std::string")),
        )


def _default(attr: AttrView) -> str:
    if attr.item_type != "shape":
        return cpp_literal(attr.default)
    if attr.is_list:
        return f"{{{', '.join(map(_shape, attr.default))}}}"
    return _shape(attr.default)


def _shape(shape: Any) -> str:
    if shape is None:
        return cpp_literal(None)
    return _SIZES + cpp_literal([-1 if size is None else size for size in shape])


def _doc(op: OpView, attr: AttrView) -> str:
    takes = Wording(op, str).limits(attr)
    if attr.choices is not None:
        takes.insert(0, ", ".join(map(cpp_literal, attr.choices)))
    notes = [f"Takes {'; '.join(takes)}."] if takes else []
    if attr.item_type == "shape":
        notes.append("-1 is an unknown size, and std::nullopt an unknown rank.")
    if attr.required:
        notes.append("Required.")
    elif attr.default is not None:
        notes.append(f"Defaults to {_default(attr).replace(_SIZES, '')}.")
    if attr.deprecated is not None:
        notes.append(f"Deprecated. {attr.deprecated}".strip())
    return "\n\n".join(filter(None, [attr.doc, " ".join(notes)]))
