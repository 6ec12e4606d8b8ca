"""FarmHash's 64-bit fingerprint, which has a formula for each range of lengths.

Sums may pass 64 bits. They are cut back wherever high bits would move down.
"""

import struct

import numpy as np

from opwright_runtime.arrays.dtypes import Array

_K0, _K1, _K2 = 0xC3A5C85C97CB3127, 0xB492B66FBE98F273, 0x9AE16A3B2F90404F
_MASK = 2**64 - 1
_SEED = 81


def to_bucket(input: Array, *, num_buckets: int) -> Array:
    buckets = [fingerprint(text) % num_buckets for text in input.flat]
    return np.array(buckets, np.int64).reshape(input.shape)


def fingerprint(text: bytes) -> int:
    if len(text) <= 16:
        return _short(text)
    return _medium(text) if len(text) <= 64 else _long(text)


def _words(data: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(data) // 8}Q", data)


def _rotated(value: int, bits: int) -> int:
    value &= _MASK
    return (value >> bits | value << 64 - bits) & _MASK


def _folded(value: int) -> int:
    value &= _MASK
    return value ^ value >> 47


def _mixed(u: int, v: int, factor: int) -> int:
    return _folded((v ^ _folded((u ^ v) * factor)) * factor) * factor & _MASK


def _short(text: bytes) -> int:
    size = len(text)
    factor = _K2 + 2 * size
    if size >= 8:
        first, last = _words(text[:8] + text[-8:])
        u = _rotated(last, 37) * factor + first + _K2
        return _mixed(u, (_rotated(first + _K2, 25) + last) * factor, factor)
    if size >= 4:
        first, last = struct.unpack("<2I", text[:4] + text[-4:])
        return _mixed(size + (first << 3), last, factor)
    if size:
        u, v = text[0] + (text[size // 2] << 8), size + (text[-1] << 2)
        return _folded(u * _K2 ^ v * _K0) * _K2 & _MASK
    return _K2


def _medium(text: bytes) -> int:
    factor, has_one_round = _K2 + 2 * len(text), len(text) <= 32
    a, b, d, c = _words(text[:16] + text[-16:])
    a, c = a * (_K1 if has_one_round else _K2), c * factor
    u = _rotated(a + b, 43) + _rotated(c, 30) + d * _K2
    mixed = _mixed(u, a + _rotated(b + _K2, 18) + c, factor)
    if has_one_round:
        return mixed
    e, f, g, h = _words(text[16:32] + text[-32:-16])
    e, g, h = e * factor, (u + g) * factor, (mixed + h) * factor
    u = _rotated(e + f, 43) + _rotated(g, 30) + h
    return _mixed(u, e + _rotated(f + a, 18) + g, factor)


def _long(text: bytes) -> int:
    """A round for each 64 bytes. The last one takes the end, and so may overlap."""
    x, y = _SEED * _K2 + _words(text[:8])[0], _SEED * _K1 + 113
    z, v, w = _folded(y * _K2 + 113) * _K2, (0, 0), (0, 0)
    for start in range(0, len(text), 64):
        factor, weight = _K1, 1
        if start + 64 >= len(text):
            start, factor, weight = len(text) - 64, _K1 + 2 * (z & 0xFF), 9
            tail = w[0] + (len(text) - 1) % 64
            v = v[0] + tail, v[1]
            w = tail + v[0], w[1]
        block = _words(text[start : start + 64])
        x = _rotated(x + y + v[0] + block[1], 37) * factor ^ w[1] * weight
        y = _rotated(y + v[1] + block[6], 42) * factor + v[0] * weight + block[5]
        z = _rotated(z + w[0], 33) * factor
        v = _pair(block[:4], v[1] * factor, x + w[0])
        w = _pair(block[4:], z + w[1], y + block[2])
        x, z = z, x
    u = _mixed(v[0], w[0], factor) + _folded(y) * _K0 + z
    return _mixed(u, _mixed(v[1], w[1], factor) + x, factor)


def _pair(words: tuple[int, ...], a: int, b: int) -> tuple[int, int]:
    start = a + words[0]
    total = start + words[1] + words[2]
    b = _rotated(b + start + words[3], 21) + _rotated(total, 44)
    return total + words[3] & _MASK, b + start & _MASK
