"""Carries a function's arguments through PyTorch's dispatcher, and back to spec order.

`torch.compile` traces all that `pack` runs, so that is plain Python with no numpy.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import torch
from torch import Tensor

from ..errors import InvalidArgumentError
from ..model.attr import Attr
from ..model.signature import Signature
from . import literals
from .arrays import TORCH_DTYPES, dtype_name

TensorLike: TypeAlias = Tensor | complex | Sequence[Any]

_PLAIN_TYPES = {"float": float, "bool": bool, "string": str}


class Arguments:
    """An op's inputs and attrs, as the arguments of its schema."""

    def __init__(self, signature: Signature, schema: torch.FunctionSchema) -> None:
        self._inputs = signature.inputs
        self._attrs = signature.passed
        self._are_lists = [signature.is_list(arg) for arg in signature.inputs]
        self._types = [_PLAIN_TYPES.get(attr.type) for attr in self._attrs]
        params = [arg.param for arg in self._inputs] + [a.param for a in self._attrs]
        names = [argument.name for argument in schema.arguments]
        self._to_schema = [*map(params.index, names)]
        self._from_schema = [*map(names.index, params)]
        self._is_in_order = names == params
        self._defaults = (*(argument.default_value for argument in schema.arguments),)
        self._recoded = [
            (at, attr)
            for at, attr in enumerate(self._attrs)
            if attr.type == "dtype" or _has_none_for_default(attr, schema)
        ]

    def pack(
        self, inputs: Sequence[Any], attr_values: Sequence[Any]
    ) -> tuple[bool, list[Any]]:
        """Whether an input is a literal, and the arguments of the schema that fits."""
        values = [*inputs]
        leading: list[Any] = []
        for at, entry in enumerate(inputs):
            is_tensor = type(entry) is Tensor and not self._are_lists[at]
            if not is_tensor and not self._is_ready(at, entry):
                values, leading = literals.pack(self._inputs, self._are_lists, inputs)
                break
        for at, value in enumerate(attr_values):
            is_plain = type(value) is self._types[at]
            values.append(value if is_plain else _encode(self._attrs[at], value))
        if not self._is_in_order:
            values = [values[at] for at in self._to_schema]
        return (True, leading + values) if leading else (False, values)

    def _is_ready(self, at: int, entry: Any) -> bool:
        if entry is None:
            return self._inputs[at].optional
        if not self._are_lists[at]:
            return isinstance(entry, Tensor)
        return isinstance(entry, (list, tuple)) and all(
            isinstance(item, Tensor) for item in entry
        )

    def unpack(self, args: tuple[Any, ...]) -> tuple[list[Any], list[Any]]:
        """The inputs and attrs, from what the dispatcher gives a kernel."""
        # It drops the last arguments if they equal their defaults.
        values = [*args, *self._defaults[len(args) :]]
        if not self._is_in_order:
            values = [values[at] for at in self._from_schema]
        count = len(self._inputs)
        attr_values = values[count:]
        for at, attr in self._recoded:
            attr_values[at] = _decode(attr, attr_values[at])
        return values[:count], attr_values

    def unpack_literals(self, args: tuple[Any, ...]) -> tuple[list[Any], list[Any]]:
        """As `unpack`, for the schema that takes literals."""
        layout, ints, floats = args[:3]
        tensors, attr_values = self.unpack(args[3:])
        return literals.unpack(layout, ints, floats, tensors), attr_values


def _has_none_for_default(attr: Attr, schema: torch.FunctionSchema) -> bool:
    """A schema can't spell every default, and has None in place of the others."""
    argument = next(a for a in schema.arguments if a.name == attr.param)
    return isinstance(argument.type, torch.OptionalType) and attr.type != "shape"


def _encode(attr: Attr, value: Any) -> Any:
    if value is None and (attr.default is None or attr.type == "shape"):
        return None
    if attr.item_type in ("int", "number", "shape") and _holds_sizes(attr, value):
        return value  # the kernel checks it, since a check here would fix a symbol
    value = attr.check(value)
    if attr.type == "shape":
        return [-1 if size is None else size for size in value]
    if attr.type != "dtype":
        return value
    if value not in TORCH_DTYPES:
        raise InvalidArgumentError(
            f"{attr.param} must be a dtype that PyTorch has, got {value}",
            argument=attr.name,
        )
    return TORCH_DTYPES[value]


def _holds_sizes(attr: Attr, value: Any) -> bool:
    if not (attr.is_list or attr.type == "shape"):
        return literals.is_int(value)
    return isinstance(value, (list, tuple)) and all(literals.is_int(n) for n in value)


def _decode(attr: Attr, value: Any) -> Any:
    if value is None:
        return attr.default
    return dtype_name(value) if attr.type == "dtype" else value
