"""Changes and splits texts."""

from collections.abc import Callable

import numpy as np

from opwright_runtime.arrays.dtypes import Array


def each(change: Callable[[bytes], bytes], texts: Array) -> Array:
    return np.array([*map(change, texts.flat)], object).reshape(texts.shape)


def lower(input: Array, *, encoding: str) -> Array:
    return each(_lower_unicode if encoding else bytes.lower, input)


def _lower_unicode(text: bytes) -> bytes:
    return text.decode(errors="replace").lower().encode()


def _words(text: bytes, sep: bytes, maxsplit: int) -> list[bytes]:
    if sep or not maxsplit:
        return text.split(sep or b" ", maxsplit)
    words = text.split(None, maxsplit)
    return [*words, b""] if len(words) == maxsplit else words


def split(input: Array, sep: Array, *, maxsplit: int) -> tuple[Array, Array, Array]:
    rows = [_words(text, sep.item(), maxsplit) for text in input]
    places = [(row, at) for row, words in enumerate(rows) for at in range(len(words))]
    return (
        np.array(places, np.int64).reshape(-1, 2),
        np.array([word for words in rows for word in words], object),
        np.array([len(rows), max(map(len, rows), default=0)], np.int64),
    )
