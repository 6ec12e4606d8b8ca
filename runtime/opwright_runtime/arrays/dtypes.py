"""Dtype names, and the one numpy dtype that stands for each.

Names that numpy lacks get a one-field structured dtype, so that an array's dtype
always tells its name: `qint8` wraps an int8, and `resource` wraps any object.
"""

import importlib
import re
from importlib.util import find_spec
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..errors import UnimplementedError


class TorchDType(Protocol):
    """Lets hints take `torch.float32` where PyTorch may not be installed."""

    @property
    def is_floating_point(self) -> bool: ...


Array: TypeAlias = NDArray[Any]
NumpyDType: TypeAlias = np.dtype[Any] | type[np.generic]
DType: TypeAlias = NumpyDType | TorchDType
DTypeLike: TypeAlias = str | DType
NumpyInt: TypeAlias = np.integer[Any]
IntLike: TypeAlias = int | NumpyInt
FloatLike: TypeAlias = float | np.floating[Any] | NumpyInt
BoolLike: TypeAlias = bool | np.bool_
Number: TypeAlias = bool | int | float | complex
NumberLike: TypeAlias = Number | np.number[Any] | np.bool_

GROUPS: dict[str, tuple[str, ...]] = {
    "floats": ("float16", "bfloat16", "float32", "float64"),
    "ints": ("int8", "int16", "int32", "int64"),
    "uints": ("uint8", "uint16", "uint32", "uint64"),
    "complexes": ("complex64", "complex128"),
    "quantized": ("qint8", "quint8", "qint16", "quint16", "qint32"),
}
# These come from ml_dtypes, which can take ten times as long to import as numpy.
NARROW = (
    *("bfloat16", "float8_e4m3fn", "float8_e4m3fnuz", "float8_e4m3b11fnuz"),
    *("float8_e5m2", "float8_e5m2fnuz", "float8_e8m0fnu", "float6_e2m3fn"),
    *("float6_e3m2fn", "float4_e2m1fn", "int2", "int4", "uint2", "uint4"),
)
IN_TORCH = (
    *("bool", *GROUPS["floats"], *GROUPS["ints"], *GROUPS["uints"]),
    *(*GROUPS["complexes"], "float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2"),
    *("float8_e5m2fnuz", "float8_e8m0fnu"),
)
"""The dtypes that PyTorch has under the same name, and lays out in the same way."""
IN_JAX = (*IN_TORCH, "float8_e4m3b11fnuz")
"""Those of JAX that XLA lays out as numpy does. It packs the narrower ones."""
IN_CPP = (
    *(*GROUPS["floats"], *GROUPS["ints"], *GROUPS["uints"], *GROUPS["complexes"]),
    "bool",
)
"""The dtypes that a native back end can take."""
_CONTAINER = re.compile(r"(?:seq|optional|sparse)\((.+)\)|map\((\w+), (.+)\)")
_MAX_CONTAINER_NAME = 200

_BY_NAME: dict[str, np.dtype[Any]] = {
    "bool": np.dtype(bool),
    **{
        name: np.dtype(name)
        for group in ("floats", "ints", "uints", "complexes")
        for name in GROUPS[group]
        if name not in NARROW
    },
    **{name: np.dtype([(name, name[1:])]) for name in GROUPS["quantized"]},
    "string": np.dtype(object),
    "resource": np.dtype([("resource", object)]),
    "variant": np.dtype([("variant", object)]),
}
_BY_DTYPE = {dtype: name for name, dtype in _BY_NAME.items()}

NAMES = (*_BY_NAME, *NARROW)
PLAIN = set(_BY_DTYPE) - {np.dtype(object)}
"""The dtypes met so far whose arrays can be used without a look at their values."""


def is_name(name: str) -> bool:
    """Whether `name` is a dtype, or a container of dtypes such as `seq(int64)`."""
    if name in _BY_NAME or name in NARROW:
        return True
    match = len(name) <= _MAX_CONTAINER_NAME and _CONTAINER.fullmatch(name)
    return bool(match and all(is_name(part) for part in match.groups() if part))


def is_installed(name: str) -> bool:
    """False for a narrow dtype where a standalone library runs on numpy alone."""
    return name not in NARROW or find_spec("ml_dtypes") is not None


def _ml_dtypes(name: str) -> Any:
    try:
        return importlib.import_module("ml_dtypes")
    except ModuleNotFoundError as error:
        message = f"{name} needs ml_dtypes; run `pip install ml_dtypes`"
        raise UnimplementedError(message) from error


def to_numpy(name: str) -> np.dtype[Any]:
    """The numpy dtype of arrays whose dtype has this name."""
    if name in _BY_NAME:
        return _BY_NAME[name]
    if name in NARROW:
        dtype = np.dtype(getattr(_ml_dtypes(name), name))
        _BY_DTYPE[dtype] = name
        PLAIN.add(dtype)
        return _BY_NAME.setdefault(name, dtype)
    if not is_name(name):
        raise ValueError(f"{name!r} is not a dtype")
    return np.dtype([(name, object)])


def name_of(dtype: np.dtype[Any]) -> str:
    """The name of a numpy dtype; numpy's own spelling if ops don't know it."""
    if dtype in _BY_DTYPE:
        return _BY_DTYPE[dtype]
    name = dtype.names[0] if dtype.names else dtype.name
    if is_name(name) and to_numpy(name) == dtype:
        return name
    return str(dtype)


def kind_of(name: str) -> str:
    """One of bool, int, float, complex, string and opaque."""
    match = re.fullmatch(r"(?:q?u?|b)(bool|int|float|complex|string)\w*", name)
    return match[1] if match else "opaque"


def is_real(name: str) -> bool:
    """Whether the dtype's values are plain numbers that have an order."""
    return kind_of(name) in ("bool", "int", "float") and name not in GROUPS["quantized"]


def limits_of(dtype: np.dtype[Any]) -> Any:
    """The `finfo` or `iinfo` of a numeric dtype, narrow ones included."""
    name = name_of(dtype)
    module = _ml_dtypes(name) if name in NARROW else np
    return (module.iinfo if kind_of(name) == "int" else module.finfo)(dtype)


def make_handle(value: object, dtype: str = "resource") -> Array:
    """A scalar tensor that carries `value`, such as a queue."""
    handle = np.empty((), to_numpy(dtype))
    handle[dtype][()] = value
    return handle


def handle_value(handle: Array) -> Any:
    """The object that a scalar made by `make_handle` carries."""
    return handle.item()[0]
