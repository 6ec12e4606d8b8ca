"""Fills a drawn tensor. Its floats differ from each other, so that there are no ties."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import RandomState  # its numbers never change with numpy's version

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..model.bounds import Bounds

SPREADS = {
    "small": ((-3, -0.125), (0.125, 3)),
    "positive": ((0.125, 1.5),),
    "negative": ((-3, -0.125),),
    # Their squares overflow float16 and their exp float32, but nothing float64.
    "hundreds": ((-500, -260), (260, 500)),
    "minus hundreds": ((-500, -260),),
}
_LONGEST_AXIS = 2**20
_WORDS = np.array([b"a", b"bc", b"", b"1", b"de f", "é".encode()], object)


def is_inexact(array: Array) -> bool:
    return dtypes.kind_of(dtypes.name_of(array.dtype)) in ("float", "complex")


def fill(
    rng: RandomState,
    dtype: str,
    shape: tuple[int, ...],
    spread: str,
    bounds: Sequence[Bounds],
) -> Array:
    kind, count, target = (
        dtypes.kind_of(dtype),
        math.prod(shape),
        dtypes.to_numpy(dtype),
    )
    if kind == "string":
        values = _WORDS[rng.randint(len(_WORDS), size=count)]
    elif kind == "bool":
        share = {"positive": 1, "negative": 0}.get(spread, 0.6)
        values = rng.random_sample(count) < share
    elif kind == "int":
        ends = {key.removeprefix("exclusive_") for b in bounds for key, _ in b.given()}
        low, high = _interval(target, bounds, 1)
        is_index = len(ends) == 2 and high - low <= _LONGEST_AXIS
        values = _integers(rng, count, spread, low, high, is_index)
    else:
        low, high = _interval(target, bounds, 0)
        values = _floats(rng, count, spread, low, high)
        if kind == "complex":
            values = values + 1j * _floats(rng, count, spread, low, high)
    for also in (each.also for each in bounds if each.also is not None):
        if kind == "float" or _fits(also, target):
            values = _with_also(rng, values, also, spread)
    array = values.astype(target).reshape(shape)
    if shape and any(each.sorted for each in bounds):
        array = np.take_along_axis(array, array.astype(float).argsort(-1), -1)
    return array


def _fits(number: float, dtype: np.dtype[Any]) -> bool:
    low, high = _interval(dtype, [], 0) if dtype.kind in "iu" else (0, -1)
    return low <= number <= high


def _with_also(rng: RandomState, values: Array, also: float, spread: str) -> Array:
    """The spread says how many elements take this value: none, all, or some."""
    if spread == "positive" or not values.size:
        return values
    if spread == "negative":
        return np.full(values.shape, also)
    # The largest stays, as it may be the last index of an axis.
    others = np.delete(np.arange(values.size), values.argmax())
    chosen = rng.permutation(others)[: math.ceil(others.size / 4)]
    values = values.astype(np.result_type(values, also))
    values[chosen] = also
    return values


def _interval(
    dtype: np.dtype[Any], bounds: Sequence[Bounds], step: int
) -> tuple[float, float]:
    limits = dtypes.limits_of(dtype[0] if dtype.names else dtype)
    low, high = float(limits.min), float(limits.max)
    for key, bound in (pair for each in bounds for pair in each.given()):
        inward = step * key.startswith("exclusive")
        if key.endswith("minimum"):
            low = max(low, bound + inward)
        else:
            high = min(high, bound - inward)
    return low, high


def _floats(
    rng: RandomState, count: int, spread: str, low: float, high: float
) -> Array:
    nearest = (low, low + 3) if low > 0 else (high - 3, high) if high < 0 else (-3, 3)
    for wanted in (SPREADS[spread], SPREADS["small"], (nearest,)):
        parts = [(max(a, low), min(b, high)) for a, b in wanted]
        if parts := [(a, b) for a, b in parts if a < b]:
            break
    else:
        return np.full(count, low)
    # One value in each of `count` equal steps.
    places = (rng.permutation(count) + rng.uniform(0.1, 0.9, count)) / max(count, 1)
    within, part = np.modf(places * len(parts))
    start, end = np.array(parts)[part.astype(int)].T
    # The margin keeps rounding from reaching an exclusive bound.
    values: Array = start + (end - start) * (0.02 + 0.96 * within)
    return values


def _integers(
    rng: RandomState, count: int, spread: str, low: float, high: float, is_index: bool
) -> Array:
    """Indices, and any values from a short range, include both ends of it."""
    low, high, reach = math.ceil(low), math.floor(high), max(count, 9)
    if is_index or high - low <= 2 * reach:
        edges = [high, low]
        pool = np.arange(low, max(high, low) + 1)
    else:
        edges = []
        start = min(max(low, 1 if spread == "positive" else -reach), high - 2 * reach)
        pool = np.arange(start, start + 2 * reach + 1)
        pool = pool[pool != 0]  # it would end a C kernel that divides
    if pool.size > 16 * count + 64:  # shuffling it all would be slow
        pool = np.unique(rng.choice(pool, 4 * count + 4))
    values = np.resize(rng.permutation(pool), count)
    spare = [*rng.permutation(np.flatnonzero(~np.isin(values, edges)))[:2]]
    for edge in edges:
        if spare and edge not in values:
            values[spare.pop()] = edge
    return values
