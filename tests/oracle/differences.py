"""The deliberate differences from TensorFlow that a drawn call can show, with reasons.

docs/library.md tells users of each. stand_ins.py steers round a few more.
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


class Difference(NamedTuple):
    """`applies` gives a bool for the whole call, or a mask of the elements it excuses."""

    ops: str
    reason: str
    applies: Callable


def unspecified_outputs(call):
    """The positions of the outputs whose values TensorFlow leaves to chance."""
    if not re.fullmatch("FusedBatchNorm(V.)?", call.op):
        return ()
    return () if call.attrs["is_training"] and call.inputs["x"].size else (3, 4)


def _they_say(pattern):
    return lambda case: re.search(
        pattern, f"{case.theirs.error}: {case.theirs.message}"
    )


def _below_one(case):
    lists = [
        case.call.attrs.get(name, [1]) for name in ("strides", "dilations", "ksize")
    ]
    return min(map(min, lists)) < 1 and case.ours.error == "InvalidArgumentError"


def _another_fault_first(case):
    ours, theirs = case.ours.message, case.theirs.message
    if "exactly one of pooling" in theirs:
        return "explicit_paddings must be smaller" in ours
    return "batch and depth" in theirs and ours and "batch and the channels" not in ours


def _has_nan(case):
    return any(np.isnan(array.astype(complex)).any() for array in case.call.arrays())


def _spread_by(side, name):
    """The NaNs of one side's result, if the input that can cause them isn't finite."""

    def applies(case):
        finite = np.isfinite(case.call.inputs[name].astype(float)).all()
        return ~finite & np.isnan(getattr(case, side).arrays[0].astype(float))

    return applies


def _nan_across_channels(case):
    attrs = case.call.attrs
    depth = attrs["ksize"][3 if attrs["data_format"] == "NHWC" else 1]
    return depth > 1 and _has_nan(case)


def _only_padding_meets_nan(case):
    image, filter = case.call.inputs.values()
    return image.size == 0 and not np.isfinite(filter.astype(float)).all()


def _empty_of_rank_five(case):
    x = case.call.inputs["x"]
    return x.ndim == 5 and x.size == 0


def _huge(case):
    return np.abs(case.call.inputs["x"].astype(float)) > 1e150


def _beyond_target(case):
    target = case.ours.arrays[0].dtype
    x = case.call.inputs["x"]
    if "int" not in target.name or "int" in x.dtype.name:
        return False
    whole, limits = np.trunc(x.astype(complex).real), ml_dtypes.iinfo(target)
    return ~((whole >= limits.min) & (whole < limits.max + 1.0))


def _subnormal_quotient(case):
    x, y = case.call.inputs.values()
    if x.dtype.kind in "iu":
        return False
    return np.abs(x.astype(float) / y.astype(float)) < float(
        ml_dtypes.finfo(x.dtype).tiny
    )


# Where one side or both refuse the call.
ERRORS = [
    Difference(
        ".*",
        "TensorFlow has no CPU kernel for the dtypes or attrs",
        _they_say(
            "^NotFoundError|^UnimplementedError: (TileOp|No WhereOp|Cast .* not supported)"
        ),
    ),
    Difference(
        "Conv2DBackpropInput|DepthwiseConv2dNative",
        "TensorFlow's CPU kernel lacks groups, dilations or unequal strides",
        _they_say(
            "for grouped conv|dilations, received|dilation rates larger|equal length"
        ),
    ),
    Difference(
        "Conv2D.*|Depthwise.*|...Pool",
        "a stride, dilation or window below 1 is invalid on any axis",
        _below_one,
    ),
    Difference(
        "Conv2D.*|Depthwise.*|MaxPool",
        "of several faults, each side names another",
        _another_fault_first,
    ),
    Difference(
        "DepthToSpace",
        "the channels-last stand-in needn't fill vectors of 4",
        lambda case: "of the result must be a multiple of 4" in case.ours.message,
    ),
    Difference(
        "Einsum",
        "TensorFlow lets a label's size of 0 match a later size",
        lambda case: "must have one size, got 0 and" in case.ours.message,
    ),
    Difference(
        "PlaceholderWithDefault",
        "TensorFlow checks the shape only when it builds a graph",
        lambda case: "input must have shape" in case.ours.message,
    ),
    Difference(
        "Unpack",
        "TensorFlow checks nothing in a direct call without outputs",
        lambda case: case.call.attrs["num"] == 0 and not case.theirs.error,
    ),
]

# Where both give results, and none of them can be compared.
RESULTS = [
    Difference("MaxPool", "a window over channels skips NaN too", _nan_across_channels),
    Difference(
        "Conv2D|DepthwiseConv2dNative",
        "an empty input gives zeros, even if the filter isn't finite",
        _only_padding_meets_nan,
    ),
    Difference("TopKV2", "TensorFlow has no order for NaN", _has_nan),
    Difference(
        "FusedBatchNormGrad.*",
        "the gradient of an empty x of rank 5 keeps that rank",
        _empty_of_rank_five,
    ),
    Difference(
        "Round",
        "integer Round is the identity",
        lambda case: case.call.inputs["x"].dtype.kind == "i",
    ),
]

# Where some elements of a result differ, and the others must still agree.
ELEMENTS = [
    Difference("Erf", "Erf is ±1 for huge and infinite x, not NaN", _huge),
    Difference(
        "Cast", "a float outside the integer's range is unspecified", _beyond_target
    ),
    Difference(
        "LRN",
        "NaN and infinity reach only the channels within the radius",
        _spread_by("theirs", "input"),
    ),
    Difference(
        "Conv2DBackpropInput",
        "a filter that isn't finite meets the zeros beyond the border",
        _spread_by("ours", "filter"),
    ),
    Difference(
        "Log1p",
        "the logarithm of a complex zero has an imaginary part of 0, not NaN",
        lambda case: (case.call.inputs["x"] == -1)
        & np.iscomplexobj(case.ours.arrays[0]),
    ),
    Difference("FloorDiv", "subnormals are not flushed to zero", _subnormal_quotient),
]
