"""Reads and writes 16-bit floats inside compiled loops.

numba knows neither type, so an array travels as its bits: float16 as uint16 and
bfloat16 as int16. `load` and `store` pick the conversion by that type.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending
from numba.core import types

from opwright_runtime.arrays.dtypes import Array, name_of, to_numpy

from .jit import inline

_CARRIERS = {"float16": np.uint16, "bfloat16": np.int16}

_intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic
_overload: Callable[..., Callable[[Any], Any]] = extending.overload
_INLINED = {"forceinline": True, "_nrt": False}


def as_bits(array: Array) -> Array:
    """The view of a float array that `load` and `store` take."""
    carrier = _CARRIERS.get(name_of(array.dtype))
    return array if carrier is None else array.view(carrier)


def load(array: Array, index: int) -> Any:
    """`array[index]`, a 16-bit float becoming float32."""
    return np.float32(_as_floats(array)[index])


def store(array: Array, index: int, value: Any) -> None:
    """`array[index] = value`, rounding to nearest even."""
    _as_floats(array)[index] = np.float32(value)


def _as_floats(bits: Array) -> Array:
    """For NUMBA_DISABLE_JIT. Compiled code uses the overloads below."""
    names = (name for name, carrier in _CARRIERS.items() if bits.dtype == carrier)
    return bits.view(to_numpy(next(names, "float32")))


def _bit_cast(source: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], context.get_value_type(target))

    return _intrinsic(lambda typing_context, value: (target(source), generate))


_float_of = _bit_cast(types.uint32, types.float32)
_bits_of = _bit_cast(types.float32, types.uint32)


@inline
def _widen_bfloat16(bits: Any) -> Any:
    return _float_of(np.uint32(bits << 16))


@inline
def _narrow_bfloat16(value: Any) -> Any:
    bits = _bits_of(value)
    rounded = np.uint32(bits + 0x7FFF + ((bits >> 16) & 1))
    # Rounding could carry a NaN's payload into its exponent.
    return np.int16((rounded if value == value else np.uint32(0x7FC00000)) >> 16)


def _widen_float16_in_software(bits: Any) -> Any:
    magnitude = np.uint32((bits & 0x7FFF) << 13)
    if magnitude >= 0x7C00 << 13:  # inf or NaN
        value = _float_of(np.uint32(magnitude | 0x7F800000))
    else:  # moves the exponent's bias from 15 to 127, subnormals included
        value = _float_of(magnitude) * np.float32(2.0**112)
    return -value if bits & 0x8000 else value


def _narrow_float16_in_software(value: Any) -> Any:
    size = abs(value)
    bits = _bits_of(size)
    if not size < 65536:
        result = np.uint16(0x7C00 if size == size else 0x7E00)
    elif size < 2.0**-14:  # the addition rounds to a whole number of subnormal steps
        result = np.uint16(_bits_of(size + np.float32(0.5)))
    else:
        result = np.uint16((bits - (112 << 23) + 0xFFF + ((bits >> 13) & 1)) >> 13)
    return np.uint16(result | ((_bits_of(value) >> 16) & 0x8000))


def _converts_float16(context: Any) -> bool:
    """Whether the CPU does. If not, LLVM would call a library that numba lacks."""
    triple, _, features = context.codegen().magic_tuple()
    return "+f16c" in features or triple.startswith(("aarch64", "arm64"))


@_intrinsic
def _widen_float16(typing_context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not _converts_float16(context):
            software = _widen_float16_in_software
            return context.compile_internal(builder, software, signature, args)
        return builder.fpext(builder.bitcast(args[0], ir.HalfType()), ir.FloatType())

    return types.float32(types.uint16), generate


@_intrinsic
def _narrow_float16(typing_context: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not _converts_float16(context):
            software = _narrow_float16_in_software
            return context.compile_internal(builder, software, signature, args)
        return builder.bitcast(builder.fptrunc(args[0], ir.HalfType()), ir.IntType(16))

    return types.uint16(types.float32), generate


_CONVERSIONS: dict[Any, tuple[Any, Any]] = {
    types.uint16: (_widen_float16, _narrow_float16),
    types.int16: (_widen_bfloat16, _narrow_bfloat16),
    types.float32: (np.float32, np.float32),
}


@_overload(load, jit_options=_INLINED, strict=False)
def _compile_load(array: Any, index: Any) -> Any:
    widen, _ = _CONVERSIONS[array.dtype]
    return lambda array, index: widen(array[index])


@_overload(store, jit_options=_INLINED, strict=False)
def _compile_store(array: Any, index: Any, value: Any) -> Any:
    _, narrow = _CONVERSIONS[array.dtype]

    def narrow_and_store(array: Any, index: Any, value: Any) -> None:
        array[index] = narrow(value)

    return narrow_and_store
