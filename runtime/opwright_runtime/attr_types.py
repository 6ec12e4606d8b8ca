"""The types of attrs, and how a value of each is turned into its stored form."""

import numbers
import reprlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from .arrays import dtypes, tensors
from .arrays.dtypes import Array
from .arrays.immutable import frozen
from .errors import InvalidArgumentError
from .shapes import Shape


class Func:
    """The value of a `func` attr: a function's name, and attrs to instantiate it."""

    __slots__ = ("_attrs", "_name")

    def __init__(self, name: str, attrs: Mapping[str, object] | None = None) -> None:
        self._name = name
        self._attrs = {k: _own(v) for k, v in sorted((attrs or {}).items())}

    @property
    def name(self) -> str:
        return self._name

    @property
    def attrs(self) -> Mapping[str, object]:
        return {name: _own(value) for name, value in self._attrs.items()}

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        Func.__init__(self, state[1]["_name"], state[1]["_attrs"])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Func) and value_key(self) == value_key(other)

    def __hash__(self) -> int:
        return hash(value_key(self))

    def __repr__(self) -> str:
        return f"Func({self._name!r}{f', {self._attrs!r}' if self._attrs else ''})"


def _own(value: object) -> object:
    """`value`, out of reach of whoever else holds it."""
    if isinstance(value, (list, tuple)):
        return (list if isinstance(value, list) else tuple)(map(_own, value))
    return frozen(value) if isinstance(value, np.ndarray) else value


def value_key(value: object) -> Hashable:
    """A key that is equal just for the same stored value, NaN and tensors included."""
    if isinstance(value, (tuple, list)):
        return tuple(map(value_key, value))
    if isinstance(value, np.ndarray):
        data = tuple(value.flat) if value.dtype == object else value.tobytes()
        return value.dtype, value.shape, data
    if isinstance(value, Func):
        return value.name, value_key(list(value.attrs.items()))
    if type(value) is bool or type(value) is complex:  # a `number` tells True from 1
        return "number", repr(value)
    return value.hex() if isinstance(value, float) else value


def refusal(label: str, wanted: str, value: object) -> InvalidArgumentError:
    return InvalidArgumentError(f"{label} must be {wanted}, got {reprlib.repr(value)}")


def _unwrap(value: object) -> object:
    is_scalar = isinstance(value, (np.ndarray, np.generic)) and value.ndim == 0
    return np.asarray(value).item() if is_scalar else value


def to_sequence(value: object, label: str, wanted: str) -> Sequence[object]:
    if isinstance(value, np.ndarray) and value.ndim:
        return list(value)
    if isinstance(value, (str, bytes)) or not isinstance(value, Sequence):
        raise refusal(label, wanted, value)
    return value


def _to_int(value: object, label: str) -> int:
    if type(value) is not int:
        value = _unwrap(value)
    if isinstance(value, bool) or not isinstance(value, int):
        raise refusal(label, "an int", value)
    if not -(2**63) <= value < 2**63:
        raise InvalidArgumentError(f"{label} must fit in a signed 64-bit int")
    return int(value)


def _to_float(value: object, label: str) -> float:
    if type(value) is float:
        return value
    value = _unwrap(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise refusal(label, "a float", value)
    try:
        return float(value)
    except OverflowError:
        raise InvalidArgumentError(f"{label} must fit in a 64-bit float") from None


def _to_number(value: object, label: str) -> int | float | complex:
    value = _unwrap(value)
    if isinstance(value, bool):
        return value
    if isinstance(value, int):
        return _to_int(value, label)
    if not isinstance(value, numbers.Complex):
        raise refusal(label, "a number", value)
    return (
        _to_float(value, label) if isinstance(value, numbers.Real) else complex(value)
    )


def _to_bool(value: object, label: str) -> bool:
    if type(value) is not bool:
        value = _unwrap(value)
    if not isinstance(value, bool):
        raise refusal(label, "True or False", value)
    return value


def _to_string(value: object, label: str) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if not isinstance(value, str):
        raise refusal(label, "a string", value)
    return value if type(value) is str else str.__str__(value)


def _to_dtype(value: object, label: str) -> str:
    name = value
    if isinstance(value, np.dtype) or (
        isinstance(value, type) and issubclass(value, np.generic)
    ):
        try:
            dtype = np.dtype(value)
        except TypeError:  # an abstract class, such as np.floating
            raise refusal(label, "a sized dtype", value) from None
        name = "string" if dtype.kind in "SUT" else dtypes.name_of(dtype)
    elif isinstance(value, type) and isinstance(vars(value).get("dtype"), np.dtype):
        name = dtypes.name_of(np.dtype(value))  # such as `jax.numpy.float32`
    elif value is bool:
        name = "bool"
    elif type(value).__module__ == "torch" and type(value).__name__ == "dtype":
        name = str(value).removeprefix("torch.")
    if not isinstance(name, str) or not dtypes.is_name(name):
        raise refusal(label, "a numpy dtype or a sized name such as 'float32'", value)
    return str(name)


def _to_shape(value: object, label: str) -> Shape:
    if value is None:
        return None
    sizes = [
        -1 if size is None else _to_int(size, f"each size in {label}")
        for size in to_sequence(value, label, "a list of sizes, or None")
    ]
    if any(size < -1 for size in sizes):
        raise refusal(label, "sizes of 0 or more (None or -1 if unknown)", value)
    return tuple(None if size == -1 else size for size in sizes)


def _to_tensor(value: object, label: str) -> Array:
    return frozen(tensors.to_array(value, None, label))


def _to_func(value: object, label: str) -> Func:
    if isinstance(value, str):
        return Func(value)
    if not isinstance(value, Func):
        raise refusal(label, "a function's name or a Func", value)
    return value


CONVERTERS: dict[str, Callable[[object, str], Any]] = {
    "int": _to_int,
    "float": _to_float,
    "number": _to_number,
    "bool": _to_bool,
    "string": _to_string,
    "dtype": _to_dtype,
    "shape": _to_shape,
    "tensor": _to_tensor,
    "func": _to_func,
}
