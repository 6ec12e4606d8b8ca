"""The calls that onnxruntime accepts, and then gets wrong or rounds too coarsely.

Found by running ONNX's node tests, and drawn calls beside ONNX's reference.
"""

from collections.abc import Callable
from itertools import pairwise, repeat
from typing import Any

import numpy as np

from .calls import Call, Fault, refuse_if_faulty

_SCATTER_REDUCTIONS = ("none", "add", "mul", "max", "min")


def check(call: Call) -> None:
    """Raises Unsupported if onnxruntime must not get the call."""
    refuse_if_faulty(call, _FAULTS)


def is_inexact(call: Call) -> bool:
    """Whether the reference, where it is fit for the call, gives the better result."""
    applies = _INEXACT.get(call.form.schema.name)
    return applies is not None and bool(applies(call))


def _pads_a_dilated_window(call: Call) -> bool:
    return call.pads_to_same and max(call.attrs.get("dilations") or [1]) > 1


def _strides_past_the_filter(call: Call) -> bool:
    axes = zip(
        call.attrs.get("strides") or (),
        call.input(1).shape[2:],
        call.attrs.get("dilations") or repeat(1),
        strict=False,
    )
    return call.pads_to_same and any(s > (k - 1) * d + 1 for s, k, d in axes)


def _masks_unusually(call: Call) -> bool:
    key, mask, past_key = call.input(1), call.input(3), call.input(4)
    length = sum(each.shape[-2] for each in (key, past_key) if each is not None)
    is_short = mask is not None and mask.shape[-1:] != (length,)
    shows_mask = call.attrs.get("qk_matmul_output_mode") == 2
    return is_short or (shows_mask and bool(call.attrs.get("is_causal")))


def _overflows_a_quotient(call: Call) -> Any:
    a, b = call.input(0), call.input(1)
    return a.dtype.kind == "i" and (a == np.iinfo(a.dtype).min).any() and -1 in b


def _lacks_ngram_indexes(call: Call) -> bool:
    pool = call.attrs.get("pool_strings") or call.attrs.get("pool_int64s") or ()
    spans = pairwise([*call.attrs["ngram_counts"], len(pool)])
    ngrams: int = sum((end - start) // n for n, (start, end) in enumerate(spans, 1))
    return len(call.attrs["ngram_indexes"]) < ngrams


def wraps_old_indices(call: Call) -> Any:
    """Before version 11, OneHot's negative indices are out of range."""
    return call.version < 11 and (call.input(0) < 0).any()


_FAULTS: dict[str, Fault] = {
    "Attention": Fault("a short mask, or a causal one in the output", _masks_unusually),
    "Bernoulli": Fault("every call, as it swaps 0 and 1", lambda call: True),
    "ConvTranspose": Fault("auto_pad with such strides", _strides_past_the_filter),
    "OneHot": Fault("negative indices", wraps_old_indices),
    **dict.fromkeys(
        ("AveragePool", "LpPool", "MaxPool"),
        Fault("auto_pad with dilations", _pads_a_dilated_window),
    ),
    **dict.fromkeys(
        ("ScatterElements", "ScatterND"),
        Fault(
            "this reduction",
            lambda call: call.attrs.get("reduction", "none") not in _SCATTER_REDUCTIONS,
        ),
    ),
    # These two would end the process.
    "Div": Fault("the least integer divided by -1", _overflows_a_quotient),
    "TfIdfVectorizer": Fault("too few ngram_indexes", _lacks_ngram_indexes),
}


def _is_wide_float(call: Call) -> bool:
    return call.input(0).dtype in (np.float32, np.float64)


def _is_wide_integer(call: Call) -> bool:
    return call.input(0).dtype in (np.int64, np.uint64)


_INEXACT: dict[str, Callable[[Call], Any]] = {
    # It misses the tolerance of ONNX's node tests.
    "Attention": lambda call: call.input(0).dtype == np.float16,
    **dict.fromkeys(
        ("DFT", "STFT", "LogSoftmax", "SoftmaxCrossEntropyLoss"), _is_wide_float
    ),
    # It computes in float64, which drops the low bits.
    "Pow": lambda call: _is_wide_integer(call) and (call.input(1) >= 0).all(),
    **dict.fromkeys(
        ("ReduceL1", "ReduceProd", "ReduceSum", "ReduceSumSquare"), _is_wide_integer
    ),
    # It skips a NaN at some positions.
    **dict.fromkeys(
        ("ReduceMax", "ReduceMin"), lambda call: np.isnan(call.input(0)).any()
    ),
}
