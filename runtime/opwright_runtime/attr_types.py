"""An attr's definition, and the checks that turn a value into its stored form."""

import copy
import numbers
import reprlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from . import dtypes, tensors
from .bounds import Bounds
from .dtypes import Array
from .errors import InvalidArgumentError
from .immutable import frozen
from .mixing import refuse_foreign
from .shapes import Shape

REQUIRED: Any = type("Required", (), {"__repr__": lambda self: "REQUIRED"})()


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


class Attr:
    """One attr of an op.

    `name` is the spec's and the graph file's; `param` is the Python keyword.
    The bounds are on a number, or on a list's length. `dtype` names the dtype attr that
    a tensor attr follows. A default of None makes None a valid value. `deprecated` is
    what a warning says, which may be nothing. `passable` marks an inferred dtype that
    callers may give too, as the inputs can leave it open.
    """

    def __init__(
        self,
        name: str,
        type: str,
        *,
        param: str | None = None,
        default: Any = REQUIRED,
        choices: Sequence[Any] | None = None,
        minimum: float | None = None,
        exclusive_minimum: float | None = None,
        maximum: float | None = None,
        exclusive_maximum: float | None = None,
        length: int | None = None,
        axis_of: str | None = None,
        aliases: Sequence[str] = (),
        deprecated: str | None = None,
        kernel_dtypes: Sequence[str] | None = None,
        dtype: str | None = None,
        passable: bool = False,
    ) -> None:
        self.name = name
        self.type = type
        self.param = param or name
        self.choices = None if choices is None else tuple(choices)
        self._allowed = frozenset(choices or ())
        self.minimum = minimum
        self.bounds = Bounds(minimum, exclusive_minimum, maximum, exclusive_maximum)
        self._is_bounded = any(self.bounds.given())
        self.length = length
        self.axis_of = axis_of
        self.aliases = tuple(aliases)
        self.deprecated = deprecated
        self.kernel_dtypes = None if kernel_dtypes is None else tuple(kernel_dtypes)
        self.dtype = dtype
        self.passable = passable
        self.is_list = type.startswith("list(")
        self.item_type = type[5:-1] if self.is_list else type
        self._convert_item = _CONVERTERS[self.item_type]
        self.required = default is REQUIRED
        self.default = default
        if not self.required and default is not None:
            self.default = self._convert(default)

    def check(self, value: object) -> Any:
        """The stored form of `value`; InvalidArgumentError if the attr refuses it."""
        if value is REQUIRED:  # a node's default for an attr that goes by position
            raise InvalidArgumentError(f"attr {self.param!r} is required")
        # torch.compile can't trace `is` between tuples.
        is_default = type(value) is not tuple and value is self.default
        return value if is_default else self._convert(value)

    def as_optional(self) -> "Attr":
        """The same attr with None for its default."""
        attr = copy.copy(self)
        attr.required, attr.default = False, None
        return attr

    def _convert(self, value: object) -> Any:
        if not self.is_list:
            item = self._check_item(value, self.param)
            if self._is_bounded and self.bounds.broken_by(item):
                raise _refusal(self.param, self.bounds.describe(), value)
            return item
        items = tuple(
            self._check_item(item, f"{self.param}[{index}]")
            for index, item in enumerate(_to_sequence(value, self.param, "a list"))
        )
        if wanted := self.wanted_length(len(items)):
            raise _refusal(self.param, f"a list of {wanted}", value)
        return items

    def wanted_length(self, length: int) -> str | None:
        """What a list's length must be, if it isn't. An int attr may count a list too."""
        if self.length not in (None, length):
            return str(self.length)
        key = self.bounds.broken_by(length) if self._is_bounded else None
        if key == "minimum":
            return f"{self.minimum} or more"
        return key and self.bounds.describe()

    def _check_item(self, value: object, label: str) -> Any:
        item = self._convert_item(value, label)
        if self.choices is not None and item not in self._allowed:
            raise _refusal(label, f"one of {', '.join(map(repr, self.choices))}", item)
        return item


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


def _refusal(label: str, wanted: str, value: object) -> InvalidArgumentError:
    return InvalidArgumentError(f"{label} must be {wanted}, got {reprlib.repr(value)}")


def _unwrap(value: object) -> object:
    is_scalar = isinstance(value, (np.ndarray, np.generic)) and value.ndim == 0
    return np.asarray(value).item() if is_scalar else value


def _to_sequence(value: object, label: str, wanted: str) -> Sequence[object]:
    if isinstance(value, np.ndarray) and value.ndim:
        return list(value)
    if isinstance(value, (str, bytes)) or not isinstance(value, Sequence):
        raise _refusal(label, wanted, value)
    return value


def _to_int(value: object, label: str) -> int:
    if type(value) is not int:
        value = _unwrap(value)
    if isinstance(value, bool) or not isinstance(value, int):
        raise _refusal(label, "an int", value)
    if not -(2**63) <= value < 2**63:
        raise InvalidArgumentError(f"{label} must fit in a signed 64-bit int")
    return int(value)


def _to_float(value: object, label: str) -> float:
    if type(value) is float:
        return value
    value = _unwrap(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise _refusal(label, "a float", value)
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
        raise _refusal(label, "a number", value)
    return (
        _to_float(value, label) if isinstance(value, numbers.Real) else complex(value)
    )


def _to_bool(value: object, label: str) -> bool:
    if type(value) is not bool:
        value = _unwrap(value)
    if not isinstance(value, bool):
        raise _refusal(label, "True or False", value)
    return value


def _to_string(value: object, label: str) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if not isinstance(value, str):
        raise _refusal(label, "a string", value)
    return value if type(value) is str else str.__str__(value)


def _to_dtype(value: object, label: str) -> str:
    name = value
    if isinstance(value, np.dtype) or (
        isinstance(value, type) and issubclass(value, np.generic)
    ):
        try:
            dtype = np.dtype(value)
        except TypeError:  # an abstract class, such as np.floating
            raise _refusal(label, "a sized dtype", value) from None
        name = "string" if dtype.kind in "SUT" else dtypes.name_of(dtype)
    elif value is bool:
        name = "bool"
    elif type(value).__module__ == "torch" and type(value).__name__ == "dtype":
        name = str(value).removeprefix("torch.")
    if not isinstance(name, str) or not dtypes.is_name(name):
        raise _refusal(label, "a numpy dtype or a sized name such as 'float32'", value)
    return str(name)


def _to_shape(value: object, label: str) -> Shape:
    if value is None:
        return None
    sizes = [
        -1 if size is None else _to_int(size, f"each size in {label}")
        for size in _to_sequence(value, label, "a list of sizes, or None")
    ]
    if any(size < -1 for size in sizes):
        raise _refusal(label, "sizes of 0 or more (None or -1 if unknown)", value)
    return tuple(None if size == -1 else size for size in sizes)


def _to_tensor(value: object, label: str) -> Array:
    return frozen(tensors.to_array(value, None, label))


def _to_func(value: object, label: str) -> Func:
    if isinstance(value, str):
        return Func(value)
    if not isinstance(value, Func):
        refuse_foreign(value)
        raise _refusal(label, "a function's name or a Func", value)
    return value


_CONVERTERS: dict[str, Callable[[object, str], Any]] = {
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
