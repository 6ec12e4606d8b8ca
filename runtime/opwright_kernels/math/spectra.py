"""The Fourier transform, and the parts of the complex numbers that it gives."""

import numpy as np

from opwright_runtime.arrays.dtypes import Array


def rfft(input: Array, fft_length: Array, *, Tcomplex: str) -> Array:
    return np.fft.rfft(input, fft_length.item()).astype(Tcomplex, copy=False)


def irfft(input: Array, fft_length: Array, *, Treal: str) -> Array:
    return np.fft.irfft(input, fft_length.item()).astype(Treal, copy=False)


def real(input: Array, *, Tout: str) -> Array:
    return input.real.astype(Tout)


def imag(input: Array, *, Tout: str) -> Array:
    return input.imag.astype(Tout)


def angle(input: Array, *, Tout: str) -> Array:
    return np.asarray(np.angle(input))


def magnitude(x: Array, *, Tout: str) -> Array:
    return np.abs(x)
