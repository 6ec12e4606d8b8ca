"""The length of a run of evenly spaced numbers."""

import math
import sys

import numpy as np

from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import Shape, TensorInfo, compatible, format_shape

_MAX_LENGTH = sys.maxsize // 16  # numpy refuses much longer arrays before allocating


def range_(start: TensorInfo, limit: TensorInfo, delta: TensorInfo) -> Shape:
    for name, tensor in (("start", start), ("limit", limit), ("delta", delta)):
        # Old graphs write a scalar as a vector of one value.
        if tensor.shape and not compatible(tensor.shape, (1,)):
            raise InvalidArgumentError(
                f"{name} must be a scalar, got shape {format_shape(tensor.shape)}"
            )
    if start.value is None or limit.value is None or delta.value is None:
        return (None,)
    is_symbol = limit.value.dtype == object  # a framework's symbolic size
    if is_symbol and (start.value.item(), delta.value.item()) == (0, 1):
        return (limit.value.item(),)
    return (range_length(start.value, limit.value, delta.value),)


@np.errstate(all="ignore")
def range_length(start: Array, limit: Array, delta: Array) -> int:
    """How many steps stop short of the limit, counted in the inputs' own dtype."""
    first, end, step = start.item(), limit.item(), delta.item()
    if step == 0:
        raise InvalidArgumentError("delta must not be 0")
    given = f"start {first}, limit {end} and delta {step}"
    if not (first <= end if step > 0 else first >= end):
        raise InvalidArgumentError(f"delta must lead from start to limit, got {given}")
    if start.dtype.kind in "iu":
        steps = -((first - end) // step)
    else:
        steps = ((limit - start) / delta).item()
    if not steps <= _MAX_LENGTH:
        raise InvalidArgumentError(
            f"(limit - start) / delta must be finite in {start.dtype} "
            f"and at most {_MAX_LENGTH}, got {given}"
        )
    return int(math.ceil(steps))
