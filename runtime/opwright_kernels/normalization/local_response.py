"""Local response normalisation, and its gradient."""

import numpy as np

from opwright_runtime.arrays.dtypes import Array

from ..cpu.threads import run_pieces

_TILE_VALUES = 32_768


def lrn(
    input: Array, *, depth_radius: int, bias: float, alpha: float, beta: float
) -> Array:
    output = np.empty(input.shape, input.dtype)
    if input.size == 0:
        return output
    depth = input.shape[-1]
    pixels, results = input.reshape(-1, depth), output.reshape(-1, depth)
    step = max(_TILE_VALUES // depth, 1)

    def normalize_tile(tile: int) -> None:
        rows = slice(tile * step, (tile + 1) * step)
        values = pixels[rows].T.astype(np.float32, order="C")
        sums = _sums_within(depth_radius, np.square(values))
        base = np.float32(bias) + np.float32(alpha) * sums
        results[rows] = (values * _inverse_power(base, beta)).T

    run_pieces(normalize_tile, -(-len(pixels) // step))
    return output


def lrn_grad(
    input_grads: Array,
    input_image: Array,
    output_image: Array,
    *,
    depth_radius: int,
    bias: float,
    alpha: float,
    beta: float,
) -> Array:
    dy, x, y = (
        np.moveaxis(each, -1, 0).astype(np.float32, order="C")
        for each in (input_grads, input_image, output_image)
    )
    base = bias + alpha * _sums_within(depth_radius, np.square(x))
    through_sums = _sums_within(depth_radius, dy * y / base)
    dx = dy * base**-beta - 2 * alpha * beta * x * through_sums
    return np.ascontiguousarray(np.moveaxis(dx, 0, -1), input_image.dtype)


def _sums_within(radius: int, channels: Array) -> Array:
    """The channels come first, so that each shifted addition is one long loop."""
    sums = channels.copy()
    for distance in range(1, min(radius + 1, len(channels))):
        sums[distance:] += channels[:-distance]
        sums[:-distance] += channels[distance:]
    return sums


def _inverse_power(base: Array, exponent: float) -> Array:
    """As in TensorFlow, a negative base gives NaN unless the exponent is 1."""
    power: Array
    if exponent == 1:
        power = 1 / base
    elif exponent == 0.5:
        power = 1 / np.sqrt(base)
    else:
        power = np.exp(np.log(base) * np.float32(-exponent))
    return power
