"""A hash table of counters that keeps no Python object for each one."""

from array import array
from typing import TypeAlias

Fingerprint: TypeAlias = tuple[int, int]
"""Two 64-bit words that stand for a key. The first is never 0."""

_WORDS_PER_SLOT = 3  # a fingerprint and its count; an empty slot starts with 0


def fingerprint(text: str) -> Fingerprint:
    from hashlib import blake2b  # slow to import, and few programs get here

    first, second = array("Q", blake2b(text.encode(), digest_size=16).digest())
    return first | 1, second


class Counters:
    """64-bit counters that start at 0 and wrap around. The caller does the locking."""

    def __init__(self) -> None:
        self._words = array("Q", [0]) * (2 * _WORDS_PER_SLOT)
        self._used = 0
        self._latest: tuple[Fingerprint | None, int] = None, 0  # a key and its slot

    def advance(self, key: Fingerprint, amount: int) -> int:
        """Adds `amount` to the counter, and returns its value from before."""
        latest, at = self._latest
        if key is not latest:
            self._latest = None, 0  # slots may move, and Ctrl-C may come just then
            at = self._claim_slot(key)
            self._latest = key, at
        before = self._words[at + 2]
        self._words[at + 2] = (before + amount) % 2**64
        return before

    def _claim_slot(self, key: Fingerprint) -> int:
        at = _find_slot(self._words, *key)
        if not self._words[at]:
            if 5 * (self._used + 1) * _WORDS_PER_SLOT > 4 * len(self._words):
                self._words = _enlarged(self._words)
                at = _find_slot(self._words, *key)
            self._used += 1
            self._words[at : at + 2] = array("Q", key)
        return at


def _find_slot(words: "array[int]", first: int, second: int) -> int:
    """The start of the fingerprint's slot, or of the empty one where it belongs."""
    at = second * _WORDS_PER_SLOT % len(words)
    while words[at] and (words[at] != first or words[at + 1] != second):
        at = (at + _WORDS_PER_SLOT) % len(words)
    return at


def _enlarged(words: "array[int]") -> "array[int]":
    slots = len(words) // _WORDS_PER_SLOT * 3 // 2
    larger = array("Q", [0]) * (slots * _WORDS_PER_SLOT)
    for at in range(0, len(words), _WORDS_PER_SLOT):
        if words[at]:
            to = _find_slot(larger, words[at], words[at + 1])
            larger[to : to + _WORDS_PER_SLOT] = words[at : at + _WORDS_PER_SLOT]
    return larger
