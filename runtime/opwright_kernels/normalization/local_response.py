"""Local response normalisation."""

import numpy as np

from opwright_runtime.dtypes import Array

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
        # With channels first, each shifted addition is one long loop.
        values = pixels[rows].T.astype(np.float32, order="C")
        squares = np.square(values)
        sums = squares.copy()
        for distance in range(1, min(depth_radius + 1, depth)):
            sums[distance:] += squares[:-distance]
            sums[:-distance] += squares[distance:]
        base = np.float32(bias) + np.float32(alpha) * sums
        results[rows] = (values * _inverse_power(base, beta)).T

    run_pieces(normalize_tile, -(-len(pixels) // step))
    return output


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
