"""Computes 16-bit floats in float32, which is quicker and rounds only once."""

import functools
from collections.abc import Callable
from typing import Concatenate, ParamSpec

import numpy as np

from opwright_runtime.arrays.dtypes import Array, name_of

_Rest = ParamSpec("_Rest")

_HALVES = ("float16", "bfloat16")


def widen(x: Array) -> Array:
    """`x` as float32 if it is a 16-bit float, and else as it is."""
    return x.astype(np.float32) if name_of(x.dtype) in _HALVES else x


def in_float32(
    kernel: Callable[Concatenate[Array, _Rest], Array],
) -> Callable[Concatenate[Array, _Rest], Array]:
    """Widens a kernel's first input, and rounds its result back to that dtype."""

    @functools.wraps(kernel)
    def widened(x: Array, /, *args: _Rest.args, **attrs: _Rest.kwargs) -> Array:
        return kernel(widen(x), *args, **attrs).astype(x.dtype, copy=False)

    return widened


def both_in_float32(
    kernel: Callable[Concatenate[Array, Array, _Rest], Array],
) -> Callable[Concatenate[Array, Array, _Rest], Array]:
    """As `in_float32`, for a kernel whose first two inputs have one dtype."""

    @functools.wraps(kernel)
    def widened(
        x: Array, y: Array, /, *args: _Rest.args, **attrs: _Rest.kwargs
    ) -> Array:
        return np.asarray(kernel(widen(x), widen(y), *args, **attrs), x.dtype)

    return widened
