"""Vectors of 16 float32 values, for compiled loops that must keep sums in registers.

LLVM maps one onto the CPU's own registers: two with AVX2, one with AVX-512, four with
NEON. Loads and stores obey `NUMBA_BOUNDSCHECK`, as indexing does.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir

LANES = 16

_numba: Any = numba
_types, _extending, _utils = _numba.types, _numba.extending, _numba.core.cgutils

_intrinsic: Callable[[Callable[..., Any]], Any] = _extending.intrinsic

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_VectorType = type("Vector", (_types.Type,), {"__module__": __name__})
_VECTOR = _VectorType("float32x16")


def _model(manager: Any, vector_type: Any) -> Any:
    return _extending.models.PrimitiveModel(manager, vector_type, _FLOATS)


_extending.register_model(_VectorType)(_model)


def _emits(result: Any, emit: Callable[..., Any]) -> Any:
    """The typing of an intrinsic: any arguments, and `emit` for its code."""

    def typing(*argument_types: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return emit(context, builder, argument_types, *values)

        return result(*argument_types), generate

    return typing


def _address(context: Any, builder: Any, types: Any, array: Any, index: Any) -> Any:
    assert types[0].layout == "C" and types[0].dtype == _types.float32
    array = context.make_array(types[0])(context, builder, array)
    index = context.cast(builder, index, types[1], _types.intp)
    if context.enable_boundscheck:
        for end in (index, builder.add(index, index.type(LANES - 1))):
            _utils.do_boundscheck(context, builder, end, array.nitems)
    return builder.bitcast(builder.gep(array.data, [index]), _FLOATS.as_pointer())


def _load(context: Any, builder: Any, types: Any, array: Any, index: Any) -> Any:
    address = _address(context, builder, types, array, index)
    return builder.load(address, align=4, typ=_FLOATS)


def _store(
    context: Any, builder: Any, types: Any, array: Any, index: Any, value: Any
) -> Any:
    builder.store(value, _address(context, builder, types, array, index), align=4)
    return context.get_dummy_value()


def _stream(
    context: Any, builder: Any, types: Any, array: Any, index: Any, value: Any
) -> Any:
    address = _address(context, builder, types, array, index)
    past_the_cache = builder.module.add_metadata([ir.IntType(32)(1)])
    builder.store(value, address, align=4 * LANES).set_metadata(
        "nontemporal", past_the_cache
    )
    return context.get_dummy_value()


def _fence(context: Any, builder: Any, types: Any) -> Any:
    builder.fence("seq_cst")
    return context.get_dummy_value()


def _spread(context: Any, builder: Any, types: Any, value: Any) -> Any:
    value = context.cast(builder, value, types[0], _types.float32)
    first = builder.insert_element(_FLOATS(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(
        first, first, ir.VectorType(ir.IntType(32), LANES)(None)
    )


def _arithmetic(instruction: str) -> Any:
    def emit(context: Any, builder: Any, types: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b)

    return _intrinsic(lambda _, a, b: _emits(_VECTOR, emit)(a, b))


def _multiply_add(
    context: Any, builder: Any, types: Any, a: Any, b: Any, c: Any
) -> Any:
    return builder.fadd(builder.fmul(a, b, flags=["contract"]), c, flags=["contract"])


def _clamp(
    context: Any, builder: Any, types: Any, value: Any, low: Any, high: Any
) -> Any:
    value = builder.select(builder.fcmp_ordered("<", value, low), low, value)
    return builder.select(builder.fcmp_ordered(">", value, high), high, value)


@_intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The values from `index` on, counted through a contiguous array."""
    return _emits(_VECTOR, _load)(array, index)


@_intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    return _emits(_types.none, _store)(array, index, value)


@_intrinsic
def stream(_: Any, array: Any, index: Any, value: Any) -> Any:
    """A store that bypasses the cache. Its place must start on a cache line."""
    return _emits(_types.none, _stream)(array, index, value)


@_intrinsic
def finish_streams(_: Any) -> Any:
    """Makes this thread's streamed values visible to the others."""
    return _emits(_types.none, _fence)()


@_intrinsic
def spread(_: Any, value: Any) -> Any:
    """One number in every lane."""
    return _emits(_VECTOR, _spread)(value)


add, subtract, multiply = map(_arithmetic, ("fadd", "fsub", "fmul"))


@_intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    return _emits(_VECTOR, _multiply_add)(a, b, c)


@_intrinsic
def clamp(_: Any, value: Any, low: Any, high: Any) -> Any:
    """NaN passes through."""
    return _emits(_VECTOR, _clamp)(value, low, high)
