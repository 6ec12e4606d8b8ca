"""Reads another library's tensors as arrays, on the same memory."""

import ctypes
from contextlib import suppress
from typing import Any, Protocol

import numpy as np

from ..errors import InvalidArgumentError
from . import dtypes
from .dtypes import Array

# These numbers and layouts are those of dlpack.h.
_UINT = 1
_NARROW_CODES = {
    4: "bfloat16",
    9: "float8_e4m3b11fnuz",
    10: "float8_e4m3fn",
    11: "float8_e4m3fnuz",
    12: "float8_e5m2",
    13: "float8_e5m2fnuz",
    14: "float8_e8m0fnu",
}
_POINTER = ctypes.sizeof(ctypes.c_void_p)
_CODE_OFFSET = _POINTER + 12  # after `data`, `device` and `ndim`
_TENSOR_OFFSETS = {b"dltensor": 0, b"dltensor_versioned": 16 + 2 * _POINTER}

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(
    ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p
)(("PyCapsule_GetPointer", ctypes.pythonapi))


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


def from_dlpack(tensor: Any, label: str) -> Array:
    if getattr(tensor, "requires_grad", False):
        raise InvalidArgumentError(
            f"{label} needs a gradient, which a numpy function would lose; call the op "
            f"in the library's `torch` subpackage, or pass {label}.detach()"
        )
    if getattr(tensor, "is_neg", bool)():  # PyTorch would export it without its sign
        tensor = tensor.resolve_neg()
    source = _WithIntegers(tensor)
    try:
        array = np.from_dlpack(source)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        # Some libraries copy from a device this way. It comes second, since it would
        # leave a PyTorch tensor's storage unresizable.
        if hasattr(tensor, "__array__"):
            with suppress(TypeError, RuntimeError):
                return np.asarray(tensor)
        raise InvalidArgumentError(
            f"{label} must be a dense tensor on the CPU that numpy can read: {error}"
        ) from error
    return (
        array if source.narrow is None else array.view(dtypes.to_numpy(source.narrow))
    )


class _WithIntegers:
    """Exports a narrow float, which numpy would refuse, as integers of its size."""

    def __init__(self, tensor: Any) -> None:
        self._tensor = tensor
        self.narrow: str | None = None

    def __dlpack__(self, **options: Any) -> Any:
        capsule = self._tensor.__dlpack__(**options)
        name = _capsule_name(capsule)
        address = _capsule_pointer(capsule, name) + _TENSOR_OFFSETS[name]
        code = ctypes.c_uint8.from_address(address + _CODE_OFFSET)
        self.narrow = _NARROW_CODES.get(code.value)
        if self.narrow is not None:
            code.value = _UINT
        return capsule

    def __dlpack_device__(self) -> Any:
        return self._tensor.__dlpack_device__()
