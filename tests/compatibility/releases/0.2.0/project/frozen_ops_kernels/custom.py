"""Kernels that use what the manual offers to kernels."""

import itertools

import numpy as np

from opwright_runtime import errors, shapes
from opwright_runtime.dtypes import to_numpy


def every_attr(parts, bias, *, times, **_):
    repeated = [np.repeat(p if bias is None else p + bias, times, 0) for p in parts]
    return repeated, np.array(len(parts), to_numpy("int64"))


def every_attr_shape(parts, bias, *, times, **_):
    if times > 100:
        raise errors.InvalidArgumentError("times must be 100 at most")
    sizes = [shapes.merge(part.shape, (None, None), "parts") for part in parts]
    return [*((rows and rows * times, columns) for rows, columns in sizes), ()]


def counter(context, *, start):
    return np.int64(next(context.state.get("count", lambda: itertools.count(start))))
