"""Type hints for inputs, outputs and attrs."""

from typing import NamedTuple, Protocol

from ...resolve.view import ArgView, AttrView, OpView
from .literals import literal

_BUILTINS = {"int": "int", "float": "float", "bool": "bool", "string": "str"}
# What a call takes as well: numpy's scalars, and its dtypes.
_WITH_NUMPY = {"int": "IntLike", "float": "FloatLike", "bool": "BoolLike"}
_BESIDE_CHOICES = {"int": "NumpyInt", "dtype": "DType"}


class Spelling(Protocol):
    """How the place where a hint stands spells the names in it."""

    def use(self, name: str) -> str:
        """A builtin, or one of the typing names."""

    def runtime(self, name: str) -> str:
        """A name from `opwright_runtime.library`."""


class AttrHints(NamedTuple):
    stored: str
    accepted: str


def input_hint(arg: ArgView, names: Spelling) -> str:
    sequence = names.use("Sequence") if arg.is_list else None
    return tensor_hint(
        names.runtime("Array" if arg.mutable else "TensorLike"), sequence, arg.optional
    )


def output_hint(op: OpView, arg: ArgView, names: Spelling) -> str:
    may_be_absent = arg.optional or op.role == "switch"
    array = tensor_hint(names.runtime("Array"), None, may_be_absent)
    return tensor_hint(array, names.use("list") if arg.is_list else None)


def result_hint(op: OpView, names: Spelling) -> str:
    if len(op.returned) > 1:
        return f"{op.class_name}.Outputs"
    return output_hint(op, op.returned[0], names) if op.returned else "None"


def attr_hints(attr: AttrView, names: Spelling, numpy: bool = True) -> AttrHints:
    """Without `numpy`, a number's hint names only Python's type."""
    stored, accepted = _item_hints(attr, names, numpy)
    if attr.is_list:
        stored = f"{names.use('tuple')}[{stored}, ...]"
        accepted = f"{names.use('Sequence')}[{accepted}]"
    if attr.default is None and not attr.required and attr.type != "shape":
        return AttrHints(f"{stored} | None", f"{accepted} | None")
    return AttrHints(stored, accepted)


def _item_hints(attr: AttrView, names: Spelling, numpy: bool) -> AttrHints:
    kind, runtime = attr.item_type, names.runtime
    if attr.choices is not None and kind != "float":
        options = ", ".join(literal(choice, "np") for choice in attr.choices)
        hint = f"{names.use('Literal')}[{options}]"
        if numpy and kind in _BESIDE_CHOICES:
            return AttrHints(hint, f"{hint} | {runtime(_BESIDE_CHOICES[kind])}")
        return AttrHints(hint, hint)
    if kind in _BUILTINS:
        hint = names.use(_BUILTINS[kind])
        is_wider = numpy and kind in _WITH_NUMPY
        return AttrHints(hint, runtime(_WITH_NUMPY[kind]) if is_wider else hint)
    if kind == "number":
        return AttrHints(runtime("Number"), runtime("NumberLike"))
    if kind == "dtype":
        return AttrHints(names.use("str"), runtime("DTypeLike"))
    if kind == "shape":
        return AttrHints(runtime("Shape"), runtime("ShapeLike"))
    if kind == "tensor":
        return AttrHints(runtime("Array"), runtime("TensorLike"))
    return AttrHints(runtime("Func"), f"{runtime('Func')} | {names.use('str')}")


def tensor_hint(item: str, container: str | None, optional: bool = False) -> str:
    hint = f"{container}[{item}]" if container else item
    return f"{hint} | None" if optional else hint
