"""Batch normalisation and its gradient."""

from typing import Any

import numpy as np

from opwright_runtime.arrays.dtypes import Array

from ..cpu.halves import load
from ..cpu.jit import inline, jit, readable
from .batch_norm_passes import (
    Walk,
    flat_bits,
    map_channels,
    plan_walk,
    result_like,
    sum_channels,
)

_SMALLEST_NORMAL = np.finfo(np.float32).smallest_normal


def fused_batch_norm(
    x: Array,
    scale: Array,
    offset: Array,
    mean: Array,
    variance: Array,
    *,
    epsilon: float,
    exponential_avg_factor: float,
    data_format: str,
    is_training: bool,
) -> tuple[Array, ...]:
    y = result_like(x)
    if x.size == 0:
        return y, *(np.full(scale.shape, np.nan, np.float32) for _ in range(4))
    if not (x.flags.c_contiguous and x.flags.aligned):
        y[...] = x  # working in place saves a temporary
        x = y
    walk = plan_walk(x.shape, _channel_axis(data_format))
    values = flat_bits(x)
    if is_training:
        exact_mean, used_variance, unbiased = _statistics(walk, values)
        used_mean = exact_mean.astype(np.float32)
        mean = _moving_average(mean, used_mean, exponential_avg_factor)
        variance = _moving_average(variance, unbiased, exponential_avg_factor)
    else:
        exact_mean = mean.astype(np.float64)
        used_mean, used_variance = mean.copy(), variance.copy()
        mean, variance = mean.copy(), variance.copy()
    table = np.empty((3, walk.lanes), np.float32)
    scale, offset = readable(scale), readable(offset)
    _fill_table(exact_mean, used_variance, scale, offset, float(epsilon), table)
    map_channels(walk, values, table, None, y)
    return y, mean, variance, used_mean, used_variance


def fused_batch_norm_v3(
    x: Array, scale: Array, offset: Array, mean: Array, variance: Array, **attrs: Any
) -> tuple[Array, ...]:
    outputs = fused_batch_norm(x, scale, offset, mean, variance, **attrs)
    return *outputs, np.zeros((), np.float32)


def fused_batch_norm_grad(
    y_backprop: Array,
    x: Array,
    scale: Array,
    mean: Array,
    variance: Array,
    unused_reserve: Array | None = None,
    *,
    epsilon: float,
    data_format: str,
    is_training: bool,
) -> tuple[Array, ...]:
    x_backprop = result_like(x)
    reserves = np.empty(0, np.float32), np.empty(0, np.float32)
    if x.size == 0:
        return x_backprop, np.zeros_like(scale), np.zeros_like(scale), *reserves
    walk = plan_walk(x.shape, _channel_axis(data_format))
    values, gradients = flat_bits(x), flat_bits(y_backprop)
    total, product = sum_channels(walk, values, mean, gradients)
    spread = variance + np.float32(epsilon)
    spread[np.abs(spread) < _SMALLEST_NORMAL] = 0
    inverse_deviation = 1 / np.sqrt(spread, dtype=np.float64)

    table = np.zeros((4, walk.lanes // walk.channels, walk.channels), np.float32)
    if is_training:
        count = x.size // walk.channels
        table[0] = mean
        table[1] = product * inverse_deviation**2 / -count
        table[2] = total / -count
        table[3] = scale * inverse_deviation
        map_channels(walk, values, table.reshape(4, -1), gradients, x_backprop)
    else:
        table[1] = scale * inverse_deviation
        map_channels(walk, gradients, table.reshape(4, -1), None, x_backprop)
    scale_backprop = (product * inverse_deviation).astype(np.float32)
    return x_backprop, scale_backprop, total.astype(np.float32), *reserves


def _statistics(walk: Walk, values: Array) -> tuple[Array, Array, Array]:
    """Each channel's mean in float64, its variance, and its unbiased variance.

    One pass is enough: measured from one of the channel's own values and summed in
    float64, the squares lose nothing that float32 could show, however large the mean.
    """
    origins = np.empty(walk.channels, np.float32)
    _pick_origins(values, walk.plane, origins)
    sums = sum_channels(walk, values, origins, None)
    mean = np.empty(walk.channels)
    variance, unbiased = np.empty_like(origins), np.empty_like(origins)
    _moments(sums, origins, values.size // walk.channels, mean, variance, unbiased)
    return mean, variance, unbiased


def _moving_average(old: Array, new: Array, factor: float) -> Array:
    if factor == 1:
        return new.copy()
    weight = np.float32(factor)
    average: Array = (1 - weight) * old + weight * new
    return average


@jit
def _pick_origins(values: Array, plane: int, origins: Array) -> None:
    for channel in range(origins.size):
        origins[channel] = _finite_or_zero(load(values, channel * plane))


@jit
def _moments(
    sums: Array,
    origins: Array,
    count: int,
    mean: Array,
    variance: Array,
    unbiased: Array,
) -> None:
    for channel in range(origins.size):
        shift = sums[0, channel] / count
        squares = sums[1, channel] - sums[0, channel] * shift
        squares = 0.0 if squares < 0 else squares
        mean[channel] = origins[channel] + shift
        variance[channel] = squares / count
        unbiased[channel] = squares / max(count - 1, 1)


@jit
def _fill_table(
    mean: Array,
    variance: Array,
    scale: Array,
    offset: Array,
    epsilon: float,
    table: Array,
) -> None:
    channels = mean.size
    for channel in range(channels):
        spread = variance[channel] + np.float32(epsilon)
        if abs(spread) < _SMALLEST_NORMAL:  # TensorFlow flushes subnormals
            spread = np.float32(0)
        factor = scale[channel] / np.sqrt(spread)
        centre = np.float32(mean[channel])
        # What rounding took from a large mean is made up for in the offset.
        shift = offset[channel] - _finite_or_zero((mean[channel] - centre) * factor)
        for lane in range(channel, table.shape[1], channels):
            table[0, lane], table[1, lane], table[2, lane] = centre, factor, shift


@inline
def _finite_or_zero(value: float) -> float:
    return value if np.isfinite(value) else 0.0


def _channel_axis(data_format: str) -> int:
    return -1 if data_format.endswith("C") else 1
