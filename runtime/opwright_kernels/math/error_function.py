"""The Gauss error function and its complement, which numpy lacks."""

import math

import numpy as np

from opwright_runtime.arrays.dtypes import Array

from ..cpu.jit import jit, readable
from ..cpu.widening import in_float32


def erf(x: Array) -> Array:
    return _evaluate(x, complement=False)


def erfc(x: Array) -> Array:
    return _evaluate(x, complement=True)


@in_float32
def _evaluate(x: Array, *, complement: bool) -> Array:
    result = np.empty(x.shape, x.dtype)
    _fill(readable(x).reshape(-1), complement, result.reshape(-1))
    return result


@jit
def _fill(x: Array, complement: bool, out: Array) -> None:
    for index in range(len(x)):
        out[index] = math.erfc(x[index]) if complement else math.erf(x[index])
