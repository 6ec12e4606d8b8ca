"""CRC-32C, as TensorFlow's checkpoints store it. The standard library has only CRC-32.

The checksum is linear, so numpy can join the remainders of neighbouring runs pairwise:
the first is advanced past the length of the second, and the two are added.
"""

from functools import cache

import numpy as np

from opwright_runtime.arrays.dtypes import Array

_POLYNOMIAL = 0x82F63B78
_ONES = 0xFFFFFFFF
_MASK_OFFSET = 0xA282EAD8
_CHUNK_BYTES = 1 << 19  # its temporaries stay in the cache


def masked_crc32c(data: bytes) -> int:
    """The checksum, rotated and offset so that it may itself be checksummed."""
    crc = crc32c(data)
    return ((crc >> 15 | crc << 17) + _MASK_OFFSET) & _ONES


def crc32c(data: bytes) -> int:
    state, odd = _ONES, len(data) % 4
    for byte in data[:odd]:
        state = _advance_bits(state ^ byte, 8)
    for start in range(odd, len(data), _CHUNK_BYTES):
        words = np.frombuffer(data[start : start + _CHUNK_BYTES], "<u4").copy()
        words[0] ^= state
        level = 0
        while len(words) > 1:
            skipped = len(words) % 2  # a first run without a partner stays as it is
            joined = words[1 - skipped :: 2].copy()
            joined[skipped:] ^= _advance(words[skipped::2], level)
            words, level = joined, level + 1
        state = int(_advance(words, 0)[0])
    return state ^ _ONES


def _advance_bits(state: int, bits: int) -> int:
    for _ in range(bits):
        state = state >> 1 ^ _POLYNOMIAL * (state & 1)
    return state


def _advance(states: Array, level: int) -> Array:
    """Each state after `4 * 2**level` bytes of zeros."""
    parts = np.ascontiguousarray(states, "<u4").view(np.uint8)
    tables = _tables(level)
    result: Array = tables[0].take(parts[0::4])
    for place in (1, 2, 3):
        result ^= tables[place].take(parts[place::4])
    return result


@cache
def _tables(level: int) -> Array:
    """What `_advance` makes of each byte in each of a state's four places."""
    if level:
        return _advance(_tables(level - 1).ravel(), level - 1).reshape(4, 256)
    rows = [[_advance_bits(b << 8 * at, 32) for b in range(256)] for at in range(4)]
    return np.array(rows, np.uint32)
