"""Registers a Python function with XLA as a custom call on the CPU.

The structures are the leading fields of those in XLA's `xla/ffi/api/c_api.h`, whose
layout is stable. `jax.pure_callback` is several times slower, and can't be exported.
"""

import ctypes
import math
import traceback
from collections.abc import Callable
from ctypes import POINTER, Structure, c_char_p, c_int, c_int64, c_size_t, c_void_p
from typing import Any

import jax
import numpy as np

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..errors import InvalidArgumentError, OpError

Run = Callable[[bytes, list[Array], list[Array]], None]
"""Takes the call's one string attribute, its operands, and the results to fill in."""

_NAMES = {
    **dict(enumerate(("bool", *dtypes.GROUPS["ints"], *dtypes.GROUPS["uints"]), 1)),
    10: "float16",
    11: "float32",
    12: "float64",
    15: "complex64",
    16: "bfloat16",
    18: "complex128",
    19: "float8_e5m2",
    20: "float8_e4m3fn",
    23: "float8_e4m3b11fnuz",
    24: "float8_e5m2fnuz",
    25: "float8_e4m3fnuz",
    33: "float8_e8m0fnu",
}
_DTYPES = {code: dtypes.to_numpy(name) for code, name in _NAMES.items()}
_METADATA_EXTENSION = 1
_API_VERSION = (0, 1)
_UNKNOWN, _INVALID_ARGUMENT = 2, 3
_READ, _WRITE = 0x100, 0x200  # Python's PyBUF_READ and PyBUF_WRITE


def _structure(*fields: tuple[str, Any]) -> Any:
    return type("Structure", (Structure,), {"_fields_": fields})


_HEAD = ("struct_size", c_size_t), ("extension", c_void_p)
_Version = _structure(*_HEAD, ("numbers", c_int * 2))
_Metadata = _structure(("struct_size", c_size_t), ("version", _Version))
_Extension = _structure(
    ("struct_size", c_size_t),
    ("type", c_int),
    ("next", c_void_p),
    ("metadata", POINTER(_Metadata)),
)
_Error = _structure(*_HEAD, ("message", c_char_p), ("code", c_int))
_Api = _structure(
    *_HEAD,
    ("version", _Version),
    ("internal", c_void_p),
    ("create_error", ctypes.CFUNCTYPE(c_void_p, POINTER(_Error))),
)
_Buffer = _structure(
    *_HEAD,
    ("dtype", c_int),
    ("data", c_void_p),
    ("rank", c_int64),
    ("dims", POINTER(c_int64)),
)
_Text = _structure(("data", c_void_p), ("length", c_size_t))
_LIST = *_HEAD, ("count", c_int64), ("types", c_void_p)
_Buffers = _structure(*_LIST, ("items", POINTER(c_void_p)))
_Attrs = _structure(*_LIST, ("names", c_void_p), ("items", POINTER(c_void_p)))
_Frame = _structure(
    *_HEAD,
    ("api", POINTER(_Api)),
    ("context", c_void_p),
    ("stage", c_int),
    ("operands", _Buffers),
    ("results", _Buffers),
    ("attrs", _Attrs),
)

_memory_at = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, ctypes.c_ssize_t, c_int)(
    ("PyMemoryView_FromMemory", ctypes.pythonapi)
)


def register(name: str, run: Run) -> None:
    """The arrays that `run` gets are on XLA's own memory, and last only for that call."""

    def handle(address: int) -> Any:
        frame = _Frame.from_address(address)
        try:
            if not (frame.extension and _answer_query(frame.extension)):
                text = _Text.from_address(frame.attrs.items[0])
                attribute = ctypes.string_at(text.data, text.length)
                operands = _arrays(frame.operands, _READ)
                run(attribute, operands, _arrays(frame.results, _WRITE))
        except BaseException as error:  # or XLA would take the results as written
            return frame.api[0].create_error(_error_for(error))
        return None

    handler = ctypes.CFUNCTYPE(c_void_p, c_void_p)(handle)
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(handler))  # XLA keeps it for good
    jax.ffi.register_ffi_target(name, jax.ffi.pycapsule(handler), platform="cpu")


def _answer_query(address: int) -> bool:
    """XLA first calls a handler to ask which version of the interface it speaks."""
    extension = _Extension.from_address(address)
    if extension.type != _METADATA_EXTENSION:
        return False
    extension.metadata[0].version.numbers[:] = _API_VERSION
    return True


def _arrays(buffers: Any, access: int) -> list[Array]:
    arrays: list[Array] = []
    for address in buffers.items[: buffers.count]:
        buffer = _Buffer.from_address(address)
        shape, dtype = buffer.dims[: buffer.rank], _DTYPES[buffer.dtype]
        size = math.prod(shape) * dtype.itemsize
        memory = _memory_at(buffer.data, size, access) if size else None
        arrays.append(np.ndarray(shape, dtype, memory))
    return arrays


def _error_for(error: BaseException) -> Any:
    message = f"{type(error).__name__}: {error}"
    if not isinstance(error, OpError):  # a fault in the kernel, so say where
        message += "\n\n" + "".join(traceback.format_exception(error))
    code = _INVALID_ARGUMENT if isinstance(error, InvalidArgumentError) else _UNKNOWN
    text = message.replace("\0", "\\0").encode(errors="backslashreplace")
    return _Error(ctypes.sizeof(_Error), None, text, code)
