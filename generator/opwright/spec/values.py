"""Reads the tensors and attr values that a spec writes, by the runtime's own rules."""

import math
from collections.abc import Iterable
from typing import Any

from opwright_runtime.arrays import dtypes, tensors
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.model.attr import Attr

from ..diagnostics import suggest

_TENSOR_KEYS = ("dtype", "value", "shape")
_UNSIZED = {
    "float": "float32 or float64",
    "int": "int32 or int64",
    "uint": "uint32 or uint64",
    "complex": "complex64 or complex128",
}
_OTHER_SPELLINGS = {
    "half": "float16",
    "double": "float64",
    "str": "string",
    "long": "int64",
}


def unknown_dtype(name: object, others: Iterable[str] = ()) -> str:
    """The message for a name that is neither a dtype nor one of `others`."""
    if isinstance(name, str) and name in _UNSIZED:
        return f"{name!r} has no one size; did you mean {_UNSIZED[name]}?"
    spelling = _OTHER_SPELLINGS.get(str(name), name)
    return f"unknown dtype {name!r}{suggest(spelling, [*dtypes.NAMES, *others])}"


def tensor_value(value: Any, label: str) -> Any:
    """An array for `{dtype, value, shape}`; any other value as it is."""
    if not isinstance(value, dict):
        return value
    for key in value:
        if key not in _TENSOR_KEYS:
            hint = suggest(key, _TENSOR_KEYS)
            raise InvalidArgumentError(f"{label} has an unknown key {key!r}{hint}")
    if "dtype" not in value or "value" not in value:
        raise InvalidArgumentError(f"{label} needs both 'dtype' and 'value'")
    dtype = value["dtype"]
    if not isinstance(dtype, str) or not dtypes.is_name(dtype):
        raise InvalidArgumentError(f"{label}: {unknown_dtype(dtype)}")
    array = tensors.to_array(value["value"], dtype, label)
    return _reshape(array, value["shape"], label) if "shape" in value else array


def _reshape(array: Array, shape: Any, label: str) -> Array:
    if not isinstance(shape, list):
        raise InvalidArgumentError(f"{label}: shape must be a list, got {shape!r}")
    try:
        if min(shape, default=0) >= 0 and math.prod(shape) == array.size:
            return array.reshape(shape)
    except (TypeError, ValueError):
        pass
    raise InvalidArgumentError(f"{label} has {array.size} values, so not shape {shape}")


def attr_value(attr: Attr, value: Any) -> Any:
    """What a caller would pass for a value that a spec gives to `attr`."""
    if attr.item_type != "tensor":
        return value
    if attr.is_list and isinstance(value, list):
        return [tensor_value(item, attr.param) for item in value]
    return tensor_value(value, attr.param)


def explain_refusal(attr: Attr, value: object, error: InvalidArgumentError) -> str:
    """The runtime's message, with a hint that suits a spec."""
    for item in value if attr.is_list and isinstance(value, list) else [value]:
        if not isinstance(item, str):
            if attr.item_type == "string" and isinstance(item, int | float):
                return f"{error}; put quotes around it"
        elif attr.item_type == "dtype" and not dtypes.is_name(item):
            return unknown_dtype(item)
        elif attr.item_type == "bool":
            return f"{error}; write true or false"
        elif attr.item_type in ("float", "number") and item.lower().lstrip("+-") in (
            "inf",
            "nan",
        ):
            return f"{error}; write .inf, -.inf or .nan"
        elif attr.choices is not None and item not in attr.choices:
            return f"{error}{suggest(item, attr.choices)}"
    return str(error)
