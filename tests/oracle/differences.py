"""Every way in which opwright differs from TensorFlow on purpose, with the reason.

docs/library.md tells users of each.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

import ml_dtypes
import numpy as np

from tests.oracle.calls import Call, Outcome

NOT_COMPARED = {
    "Placeholder": "it can only be fed",
    "Switch": "its dead output has no value outside a graph",
    "Merge": "TensorFlow may pass on any live input",
}


class Case(NamedTuple):
    call: Call
    ours: Outcome
    theirs: Outcome

    def refused(self, pattern):
        """Whether TensorFlow alone gave an error, and one that matches."""
        text = f"{self.theirs.error}: {self.theirs.message}"
        return bool(
            not self.ours.error and self.theirs.error and re.search(pattern, text)
        )


class Difference(NamedTuple):
    """`applies` gives a bool for the whole call, or a mask of the elements it excuses."""

    ops: str
    reason: str
    applies: Callable


def unspecified_outputs(call):
    """The positions of the outputs whose values TensorFlow leaves to chance."""
    if re.fullmatch("FusedBatchNorm(V.)?", call.op):
        if not call.attrs["is_training"] or call.inputs["x"].size == 0:
            return (3, 4)
    return ()


def _lacks_kernel(case):
    error, message = case.theirs.error, case.theirs.message
    return error == "NotFoundError" or bool(re.match("TileOp|No WhereOp", message))


def _has_nan(case):
    return any(np.isnan(array.astype(complex)).any() for array in case.call.arrays())


def _beyond_target(case):
    target = case.ours.arrays[0].dtype
    x = case.call.inputs["x"]
    if target.kind not in "iu" or x.dtype.kind in "iub":
        return False
    whole = np.trunc(x.astype(complex).real)
    return ~((whole >= np.iinfo(target).min) & (whole < np.iinfo(target).max + 1.0))


def _subnormal_quotient(case):
    x, y = case.call.inputs.values()
    return np.abs(x.astype(float) / y.astype(float)) < _smallest_normal(x.dtype)


def _smallest_normal(dtype):
    return 0 if dtype.kind in "iu" else float(ml_dtypes.finfo(dtype).tiny)


CALLS = [
    Difference(".*", "TensorFlow has no CPU kernel for the dtype", _lacks_kernel),
    Difference(
        "Conv2DBackpropInput|DepthwiseConv2dNative",
        "TensorFlow's CPU kernel lacks groups, dilations or unequal strides",
        lambda case: re.search(
            "grouped convolutions are not|not support dilations, rec|equal length strides",
            case.theirs.message,
        ),
    ),
    Difference(
        "Conv2D.*|Depthwise.*|...Pool",
        "a stride or window below 1 is invalid on any axis, not unimplemented",
        lambda case: case.theirs.error == "UnimplementedError"
        and "must be from 1 to" in case.ours.message,
    ),
    Difference(
        "MaxPool",
        "a window over channels skips NaN like any other",
        lambda case: not case.ours.error
        and not case.theirs.error
        and case.call.attrs["ksize"][1 if "NC" in case.call.attrs["data_format"] else 3]
        > 1
        and _has_nan(case),
    ),
    Difference(
        "FusedBatchNormGrad.*",
        "the gradient of an empty x of rank 5 keeps that rank",
        lambda case: not case.ours.error
        and case.call.inputs["x"].ndim == 5
        and case.call.inputs["x"].size == 0,
    ),
    Difference(
        "PlaceholderWithDefault",
        "TensorFlow checks the shape only when it builds a graph",
        lambda case: "input must have shape" in case.ours.message,
    ),
    Difference(
        "Round",
        "integer Round is the identity",
        lambda case: case.call.inputs["x"].dtype.kind == "i",
    ),
]

ELEMENTS = [
    Difference("Erf", "Erf(±inf) is ±1", lambda case: np.isinf(case.call.inputs["x"])),
    Difference(
        "Cast", "a float that the integer can't hold is undefined", _beyond_target
    ),
    Difference("FloorDiv", "subnormals are not flushed to zero", _subnormal_quotient),
]
