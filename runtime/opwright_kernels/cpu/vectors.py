"""Vectors of 16 float32 values, for compiled loops that must keep sums in registers.

LLVM maps one onto the CPU's own registers: two with AVX2, one with AVX-512, four with
NEON. `zeros` makes wider ones, and the other functions keep their operands' width.
Loads and stores obey `NUMBA_BOUNDSCHECK`, as indexing does.
"""

from functools import cache
from typing import Any

from llvmlite import ir
from numba.core.registry import cpu_target

from .intrinsics import emits, extending, intrinsic, types, utils

LANES = 16


@cache
def registers() -> int:
    """How many vectors the registers hold, on the processor that numba compiles for."""
    features = cpu_target.target_context.codegen().magic_tuple()[-1]
    return 32 if "+avx512f" in features.split(",") else 8


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int) -> None:
        super().__init__(f"float32x{lanes}")
        self.lanes = lanes


_VECTOR = _Vector(LANES)


def _floats(vector: _Vector) -> Any:
    return ir.VectorType(ir.FloatType(), vector.lanes)


def _model(manager: Any, vector: _Vector) -> Any:
    return extending.models.PrimitiveModel(manager, vector, _floats(vector))


extending.register_model(_Vector)(_model)


def _address(
    context: Any, builder: Any, kinds: Any, array: Any, index: Any, floats: Any
) -> Any:
    assert kinds[0].layout == "C" and kinds[0].dtype == types.float32
    array = context.make_array(kinds[0])(context, builder, array)
    index = context.cast(builder, index, kinds[1], types.intp)
    if context.enable_boundscheck:
        for end in (index, builder.add(index, index.type(floats.count - 1))):
            utils.do_boundscheck(context, builder, end, array.nitems)
    return builder.bitcast(builder.gep(array.data, [index]), floats.as_pointer())


def _load(
    context: Any, builder: Any, kinds: Any, array: Any, index: Any, like: Any = None
) -> Any:
    floats = _floats(_VECTOR) if like is None else like.type
    address = _address(context, builder, kinds, array, index, floats)
    return builder.load(address, align=4, typ=floats)


def _store(
    context: Any, builder: Any, kinds: Any, array: Any, index: Any, value: Any
) -> Any:
    address = _address(context, builder, kinds, array, index, value.type)
    builder.store(value, address, align=4)
    return context.get_dummy_value()


def _stream(
    context: Any, builder: Any, kinds: Any, array: Any, index: Any, value: Any
) -> Any:
    address = _address(context, builder, kinds, array, index, value.type)
    past_the_cache = builder.module.add_metadata([ir.IntType(32)(1)])
    builder.store(value, address, align=4 * LANES).set_metadata(
        "nontemporal", past_the_cache
    )
    return context.get_dummy_value()


def _prefetch(context: Any, builder: Any, kinds: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kinds[0])(context, builder, array).data
    address = builder.bitcast(builder.gep(data, [index]), utils.voidptr_t)
    number = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
    function = utils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    to_read, into_level_2, as_data = map(number, (0, 2, 1))
    builder.call(function, [address, to_read, into_level_2, as_data])
    return context.get_dummy_value()


def _fence(context: Any, builder: Any, kinds: Any) -> Any:
    builder.fence("seq_cst")
    return context.get_dummy_value()


def _spread(
    context: Any, builder: Any, kinds: Any, value: Any, like: Any = None
) -> Any:
    floats = _floats(_VECTOR) if like is None else like.type
    value = context.cast(builder, value, kinds[0], types.float32)
    first = builder.insert_element(floats(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(
        first, first, ir.VectorType(ir.IntType(32), floats.count)(None)
    )


def _arithmetic(instruction: str) -> Any:
    def emit(context: Any, builder: Any, kinds: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b)

    return intrinsic(lambda _, a, b: emits(a, emit)(a, b))


def _multiply_add(
    context: Any, builder: Any, kinds: Any, a: Any, b: Any, c: Any
) -> Any:
    return builder.fadd(builder.fmul(a, b, flags=["contract"]), c, flags=["contract"])


def _clamp(
    context: Any, builder: Any, kinds: Any, value: Any, low: Any, high: Any
) -> Any:
    value = builder.select(builder.fcmp_ordered("<", value, low), low, value)
    return builder.select(builder.fcmp_ordered(">", value, high), high, value)


@intrinsic
def zeros(_: Any, width: Any) -> Any:
    """16 for each item of the tuple `width`, whose length is part of its type."""
    vector = _Vector(LANES * len(width))
    return emits(vector, lambda *_: _floats(vector)(None))(width)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The values from `index` on, counted through a contiguous array."""
    return emits(_VECTOR, _load)(array, index)


@intrinsic
def load_like(_: Any, array: Any, index: Any, like: Any) -> Any:
    return emits(like, _load)(array, index, like)


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    return emits(types.none, _store)(array, index, value)


@intrinsic
def stream(_: Any, array: Any, index: Any, value: Any) -> Any:
    """A store that bypasses the cache. Its place must start on a cache line."""
    return emits(types.none, _stream)(array, index, value)


@intrinsic
def finish_streams(_: Any) -> Any:
    """Makes this thread's streamed values visible to the others."""
    return emits(types.none, _fence)()


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Starts to fetch a line into the cache. The place may lie past the array's end."""
    return emits(types.none, _prefetch)(array, index)


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """One number in every lane."""
    return emits(_VECTOR, _spread)(value)


@intrinsic
def spread_like(_: Any, value: Any, like: Any) -> Any:
    return emits(like, _spread)(value, like)


add, subtract, multiply = map(_arithmetic, ("fadd", "fsub", "fmul"))


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    return emits(a, _multiply_add)(a, b, c)


@intrinsic
def clamp(_: Any, value: Any, low: Any, high: Any) -> Any:
    """NaN passes through."""
    return emits(value, _clamp)(value, low, high)
