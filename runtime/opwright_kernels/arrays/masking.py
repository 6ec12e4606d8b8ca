"""The ops that treat each element by where it lies: in a band, or within a length."""

import numpy as np

from opwright_runtime.arrays.dtypes import Array


def matrix_band_part(input: Array, num_lower: Array, num_upper: Array) -> Array:
    if not input.size:
        return input
    rows, columns = input.shape[-2:]
    lower, upper = int(num_lower), int(num_upper)
    outside = ~np.tri(rows, columns, columns if upper < 0 else upper, bool)
    if lower >= 0:
        outside |= np.tri(rows, columns, -lower - 1, bool)
    zero = np.array(b"", object) if input.dtype == object else np.zeros((), input.dtype)
    return np.where(outside, zero, input)


def reverse_sequence(
    input: Array, seq_lengths: Array, *, seq_dim: int, batch_dim: int
) -> Array:
    if not input.size:
        return input
    sequences = np.moveaxis(input, (batch_dim, seq_dim), (0, 1))
    steps, lengths = np.arange(sequences.shape[1]), seq_lengths[:, None]
    sources = np.where(steps < lengths, lengths - 1 - steps, steps)
    reordered = sequences[np.arange(len(sequences))[:, None], sources]
    return np.moveaxis(reordered, (0, 1), (batch_dim, seq_dim))
