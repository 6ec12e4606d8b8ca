"""Type hints for inputs, outputs and attrs."""

from typing import NamedTuple

from opwright_runtime.attr_types import Attr

from .imports import Imports
from .literals import literal

_BUILTINS = {"int": "int", "float": "float", "bool": "bool", "string": "str"}


class AttrHints(NamedTuple):
    stored: str
    accepted: str


def attr_hints(attr: Attr, imports: Imports) -> AttrHints:
    stored, accepted = _item_hints(attr, imports)
    if attr.is_list:
        stored = f"{imports.use('tuple')}[{stored}, ...]"
        accepted = f"{imports.use('Sequence')}[{accepted}]"
    if attr.default is None and attr.type != "shape":
        return AttrHints(f"{stored} | None", f"{accepted} | None")
    return AttrHints(stored, accepted)


def _item_hints(attr: Attr, imports: Imports) -> AttrHints:
    rt, kind = imports.rt, attr.item_type
    if attr.choices is not None and kind != "float":
        options = ", ".join(literal(choice, rt) for choice in attr.choices)
        hint = f"{imports.use('Literal')}[{options}]"
        return AttrHints(hint, f"{hint} | {rt}.NumpyDType" if kind == "dtype" else hint)
    if kind in _BUILTINS:
        hint = imports.use(_BUILTINS[kind])
        return AttrHints(hint, hint)
    if kind == "dtype":
        return AttrHints(imports.use("str"), f"{rt}.DTypeLike")
    if kind == "shape":
        return AttrHints(f"{rt}.Shape", f"{rt}.ShapeLike")
    if kind == "tensor":
        return AttrHints(f"{rt}.Array", f"{rt}.TensorLike")
    return AttrHints(f"{rt}.Func", f"{rt}.Func | {imports.use('str')}")


def tensor_hint(item: str, container: str | None, optional: bool = False) -> str:
    hint = f"{container}[{item}]" if container else item
    return f"{hint} | None" if optional else hint
