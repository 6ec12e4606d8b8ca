"""Philox4x32-10, the counter-based generator behind TensorFlow's seeded streams.

A pair of seeds defines a stream of 32-bit words, in blocks of four. Any block can be
computed on its own, so a stream's whole state is a position.
"""

import secrets
from typing import TypeAlias

import numpy as np

from opwright_runtime.arrays.dtypes import Array

from ..cpu.jit import jit_now

Seeds: TypeAlias = tuple[int, int]

WORDS_PER_BLOCK = 4
UNSEEDED: Seeds = (0, 0)
_WORDS_READ_AHEAD = 4096


def resolve_seeds(seeds: Seeds) -> Seeds:
    """The seeds as they are, or new ones from the system in place of (0, 0)."""
    return (secrets.randbits(64), secrets.randbits(64)) if seeds == UNSEEDED else seeds


def blocks(seeds: Seeds, numbers: Array) -> Array:
    """The blocks with these uint64 numbers, one to a row."""
    out = np.empty((len(numbers), WORDS_PER_BLOCK), np.uint32)
    seed, seed2 = (np.uint64(value % 2**64) for value in seeds)
    _fill_blocks(seed, seed2, numbers, out)
    return out


def blocks_for(word_count: int) -> int:
    return -(-word_count // WORDS_PER_BLOCK)


def words(seeds: Seeds, first_block: int, count: int) -> Array:
    """`count` consecutive words, from the start of a block."""
    numbers = np.arange(blocks_for(count), dtype=np.uint64)
    numbers += first_block % 2**64
    return blocks(seeds, numbers).reshape(-1)[:count]


class WordStream:
    """Hands out a stream's words in order. Its owner does the locking."""

    def __init__(self, seeds: Seeds) -> None:
        self._seeds = resolve_seeds(seeds)
        self._position = 0
        self._ready = np.empty(0, np.uint32)
        self._ready_from = 0

    def read(self, count: int) -> Array:
        start = self._position - self._ready_from
        if start + count > len(self._ready):
            block, start = divmod(self._position, WORDS_PER_BLOCK)
            self._ready = words(self._seeds, block, start + count + _WORDS_READ_AHEAD)
            self._ready_from = block * WORDS_PER_BLOCK
        self._position += count
        return self._ready[start : start + count]

    def read_one(self) -> int:
        start = self._position - self._ready_from
        if start >= len(self._ready):
            return int(self.read(1)[0])
        self._position += 1
        word: int = self._ready.item(start)
        return word


@jit_now("void(uint64, uint64, uint64[::1], uint32[:, ::1])")
def _fill_blocks(seed: np.uint64, seed2: np.uint64, numbers: Array, out: Array) -> None:
    half, low = np.uint64(32), np.uint64(0xFFFFFFFF)
    for row in range(len(numbers)):
        k0, k1 = seed & low, seed >> half
        c0, c1 = numbers[row] & low, numbers[row] >> half
        c2, c3 = seed2 & low, seed2 >> half
        for _ in range(10):
            p, q = np.uint64(0xD2511F53) * c0, np.uint64(0xCD9E8D57) * c2
            c0, c1 = (q >> half) ^ c1 ^ k0, q & low
            c2, c3 = (p >> half) ^ c3 ^ k1, p & low
            k0 = (k0 + np.uint64(0x9E3779B9)) & low
            k1 = (k1 + np.uint64(0xBB67AE85)) & low
        out[row, 0], out[row, 1], out[row, 2], out[row, 3] = c0, c1, c2, c3
