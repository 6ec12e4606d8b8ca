"""AttrValue messages, to and from the stored form of attrs."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from opwright_runtime.arrays import dtypes
from opwright_runtime.attr_types import Func
from opwright_runtime.errors import InvalidArgumentError

from .messages import Message
from .tensor_values import (
    dtype_name,
    dtype_number,
    read_shape,
    read_tensor,
    write_shape,
    write_tensor,
)

_FIELDS = {
    "string": "s",
    "int": "i",
    "float": "f",
    "bool": "b",
    "dtype": "type",
    "shape": "shape",
    "tensor": "tensor",
    "func": "func",
}
_TYPES = {field: type for type, field in _FIELDS.items()}
_EMPTY_LIST = "list()"
_FLOAT32_OVERFLOW = 2.0**128 - 2.0**103  # the least that rounds to infinity


def attr_type_of(message: Message) -> str:
    """The attr type of what an AttrValue holds: `int`, `list(dtype)`, `list()`..."""
    field = message.WhichOneof("value")
    if field == "list":
        types = [_TYPES[item.name] for item, _ in message.list.ListFields()]
        return f"list({', '.join(types)})"
    return _TYPES.get(field, field or "nothing")


def read_attr(message: Message, type: str | None = None) -> Any:
    """The stored form of an AttrValue, which must hold `type` if that is given."""
    held = attr_type_of(message)
    type = type or held
    is_list = type.startswith("list(")
    # Old writers left an empty list's message blank.
    if is_list and held in (_EMPTY_LIST, "nothing"):
        return ()
    item_type = type[5:-1] if is_list else type
    if held != type:
        raise InvalidArgumentError(f"the value must be {type}, got {held}")
    if item_type not in _FIELDS:
        raise InvalidArgumentError(f"the value must be of one attr type, got {held}")
    read = _READERS[item_type]
    if is_list:
        return tuple(map(read, getattr(message.list, _FIELDS[item_type])))
    return read(getattr(message, _FIELDS[item_type]))


def write_attr(value: Any, type: str, message: Message) -> None:
    """Fill a blank AttrValue with the stored form of an attr of this type."""
    is_list = type.startswith("list(")
    item_type = type[5:-1] if is_list else type
    field = _FIELDS[item_type]
    if is_list:
        message.list.SetInParent()
        items = getattr(message.list, field)
        for item in value:
            if item_type in _MESSAGE_WRITERS:
                _MESSAGE_WRITERS[item_type](item, items.add())
            else:
                items.append(_encode_scalar(item, item_type))
    elif item_type in _MESSAGE_WRITERS:
        _MESSAGE_WRITERS[item_type](value, getattr(message, field))
    else:
        setattr(message, field, _encode_scalar(value, item_type))


def guess_attr_type(value: object) -> str:
    """The type to store a value under when no spec declares one."""
    if isinstance(value, list | tuple):
        if None in value:
            return "shape"
        return f"list({guess_attr_type(value[0]) if value else 'int'})"
    if isinstance(value, str) and dtypes.is_name(value):
        return "dtype"
    for classes, type in _GUESSES:
        if isinstance(value, classes):
            return type
    raise InvalidArgumentError(f"{value!r} can't be stored as an attr")


def _encode_scalar(value: Any, type: str) -> Any:
    if type == "string" and isinstance(value, str):
        return value.encode(errors="surrogateescape")
    if type == "float" and _FLOAT32_OVERFLOW <= abs(value) < math.inf:
        raise InvalidArgumentError(f"{value} is too large for a file's 32-bit floats")
    return dtype_number(value) if type == "dtype" else value


def _read_float(value: float) -> float:
    """The shortest decimal that gives the same float32, such as 0.0001."""
    return float(str(np.float32(value)))


def _read_func(message: Message) -> Func:
    return Func(message.name, {k: read_attr(v) for k, v in message.attr.items()})


def _write_func(func: Func, message: Message) -> None:
    message.SetInParent()
    message.name = func.name
    for name, value in func.attrs.items():
        write_attr(value, guess_attr_type(value), message.attr[name])


_READERS: dict[str, Callable[[Any], Any]] = {
    "string": lambda data: data.decode(errors="surrogateescape"),
    "int": int,
    "float": _read_float,
    "bool": bool,
    "dtype": dtype_name,
    "shape": read_shape,
    "tensor": read_tensor,
    "func": _read_func,
}
_MESSAGE_WRITERS: dict[str, Callable[[Any, Message], None]] = {
    "shape": write_shape,
    "tensor": write_tensor,
    "func": _write_func,
}
_GUESSES: tuple[tuple[Any, str], ...] = (
    (bool, "bool"),
    (int, "int"),
    (float, "float"),
    (str | bytes, "string"),
    (np.ndarray, "tensor"),
    (Func, "func"),
    (type(None), "shape"),
)
