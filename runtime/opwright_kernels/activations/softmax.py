"""Softmax and its logarithm."""

import numpy as np

from opwright_runtime.arrays.dtypes import Array

from ..cpu.widening import widen


def softmax(logits: Array) -> Array:
    result = _below_maximum(logits)
    np.exp(result, out=result)
    result /= result.sum(axis=-1, keepdims=True)
    return result.astype(logits.dtype, copy=False)


def log_softmax(logits: Array) -> Array:
    result = _below_maximum(logits)
    result -= np.log(np.exp(result).sum(axis=-1, keepdims=True))
    return result.astype(logits.dtype, copy=False)


def _below_maximum(logits: Array) -> Array:
    """Each row less its maximum: subtracted in its own dtype, as TensorFlow does."""
    largest = logits.max(axis=-1, keepdims=True, initial=-np.inf)
    # numpy sums accurately only along contiguous rows.
    return widen(np.subtract(logits, largest, order="C"))
