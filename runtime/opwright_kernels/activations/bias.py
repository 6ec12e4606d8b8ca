"""Adds a bias to each channel."""

from opwright_runtime.dtypes import Array


def bias_add(value: Array, bias: Array, *, data_format: str) -> Array:
    if data_format == "NCHW":
        bias = bias.reshape(bias.shape + (1,) * (value.ndim - 2))
    result: Array = value + bias
    return result
