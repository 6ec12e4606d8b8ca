"""The elementwise arithmetic for which no numpy ufunc is exactly right."""

import functools

import numpy as np

from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import InvalidArgumentError

from ..cpu.widening import in_float32, widen


def add_n(inputs: list[Array]) -> Array:
    if len(inputs) > 2:  # a running total of 16 bits would soon stop growing
        total = functools.reduce(np.add, map(widen, inputs))
        return np.asarray(total, inputs[0].dtype)
    return functools.reduce(np.add, inputs)


def squared_difference(x: Array, y: Array) -> Array:
    difference: Array = x - y
    if x.dtype.kind == "c":
        return np.asarray(difference.real**2 + difference.imag**2, x.dtype)
    difference *= difference
    return difference


def div_no_nan(x: Array, y: Array) -> Array:
    return np.where(y == 0, np.zeros((), x.dtype), x / y)


def floor_div(x: Array, y: Array) -> Array:
    if x.dtype.kind in "iu":
        _refuse_zero_divisor(x, y)
        return x // y
    # numpy's own floor division looks at the exact quotient, so that 1 // 0.1 is 9.
    return np.floor(x / y)


def floor_mod(x: Array, y: Array) -> Array:
    if x.dtype.kind in "iu":
        _refuse_zero_divisor(x, y)
    return x % y


def _refuse_zero_divisor(x: Array, y: Array) -> None:
    if x.size and not y.all():
        raise InvalidArgumentError(f"y must not hold 0 in a division of {y.dtype}")


def power(x: Array, y: Array) -> Array:
    if x.dtype.kind == "i":
        if x.size and y.min(initial=0) < 0:
            raise InvalidArgumentError(
                f"y must not be negative in a power of {y.dtype}, got {y.min()}"
            )
    elif x.dtype.kind == "f" and (y == 0.5).any():
        # numpy may take a square root instead, which makes NaN of -inf.
        x = np.where((x == -np.inf) & (y == 0.5), -x, x)
    return np.power(x, y)


@in_float32
def rsqrt(x: Array) -> Array:
    return np.reciprocal(np.sqrt(x))


def round_half_even(x: Array) -> Array:
    return x if x.dtype.kind in "iu" else np.rint(x)
