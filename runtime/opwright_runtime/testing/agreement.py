"""Judges whether two results of one drawn call agree, as far as rounding lets them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..sampling.elements import is_inexact
from ..shapes import format_shape

Results: TypeAlias = Mapping[str, Array | None]
"""Each output tensor, and what each mutable input became, by its label."""

_SINGLE, _DOUBLE = 1e-4, 1e-9
_LEAST_UNIT = 1 / 64


def epsilon_of(arrays: Iterable[Array | None]) -> float:
    """That of the coarsest float dtype among them, or 0."""
    floats = {a.dtype for a in arrays if a is not None and is_inexact(a)}
    return max((float(dtypes.limits_of(dtype).eps) for dtype in floats), default=0)


def usual_tolerance(epsilon: float) -> float:
    return max(min(8 * epsilon, 0.5), _SINGLE) if epsilon > 1e-10 else _DOUBLE


def _widened(array: Array) -> Array:
    return array.astype(complex if array.dtype.kind == "c" else float)


@np.errstate(all="ignore")
def disagreement(
    actual: Results,
    expected: Results,
    inputs: Sequence[Array],
    tolerance: float,
    neighbours: Callable[[], Sequence[Results]] = list,
    is_long: bool = False,
) -> str | None:
    """What differs, if anything.

    `neighbours` gives the expected results for inputs that are off by a rounding error.
    What those can change, such as which of two close values is the greater, is no fault.
    Shares of a long axis are all far below 1, so for such a call the absolute part of
    the tolerance shrinks with the results.
    """
    neighbours = cache(neighbours)
    if [*actual] != [*expected]:
        return f"the results are {', '.join(actual)}, not {', '.join(expected)}"
    for label, got in actual.items():
        wanted = expected[label]
        if got is None or wanted is None or got.shape != wanted.shape:
            shapes = [_shape(got), _shape(wanted)]
            if shapes[0] != shapes[1] and all(
                _shape(other.get(label)) == shapes[1] for other in neighbours()
            ):
                return f"{label} is {shapes[0]}, not {shapes[1]}"
            continue
        wrong = wrong_elements(got, wanted, inputs, tolerance, [], is_long)
        if wrong.any():
            near: list[Any] = [other.get(label) for other in neighbours()]
            if any(_shape(other) != _shape(wanted) for other in near):
                continue
            wrong = wrong_elements(got, wanted, inputs, tolerance, near, is_long)
        if wrong.any():
            at = tuple(np.argwhere(wrong)[0].tolist())
            place = f"{label}{list(at) if at else ''}"
            return f"{place} is {got[at]}, not {wanted[at]}"
    return None


def _shape(array: Array | None) -> str:
    return "None" if array is None else f"of shape {format_shape(array.shape)}"


def wrong_elements(
    got: Array,
    wanted: Array,
    inputs: Sequence[Array],
    tolerance: float,
    near: Sequence[Array],
    is_long: bool,
) -> Array:
    if not is_inexact(got):
        wrong: Array = np.asarray(got != wanted) & ~_is_wild_cast(wanted, inputs)
        for other in near:
            wrong &= other == wanted
        if any(is_inexact(array) and not array.size for array in inputs):
            wrong &= False  # empty sums all tie, and moving the inputs can't show that
        return wrong
    limits = dtypes.limits_of(got.dtype)
    largest = max((_peak(abs(_widened(a))) for a in inputs if is_inexact(a)), default=0)
    got, wanted = _widened(got), _widened(wanted)
    size = abs(wanted)
    # Terms that cancel leave an error of their own size, and not of the result's.
    peak = _peak(size)
    unit = np.clip(peak, _LEAST_UNIT, 1) if is_long else 1
    allowed = tolerance * (size + unit + peak / 16)
    allowed += min(tolerance, _SINGLE) * largest * unit
    spread = np.zeros(wanted.shape)
    for other in map(_widened, near):
        is_same = (other == wanted) | (np.isnan(other) & np.isnan(wanted))
        gap = np.where(is_same, 0, np.nan_to_num(abs(other - wanted), nan=np.inf))
        spread = np.maximum(spread, gap)
    is_close = (abs(got - wanted) <= allowed + 2 * spread) | (spread > 1e300)
    is_out_of_range = (size > float(limits.max) / 4) & ~(
        abs(got) < float(limits.max) / 8
    )
    wrong = np.asarray(
        ~(is_close | is_out_of_range | (np.isnan(got) & np.isnan(wanted)))
    )
    return wrong


def _peak(sizes: Array) -> float:
    return float(sizes[np.isfinite(sizes)].max(initial=0))


def _is_wild_cast(wanted: Array, inputs: Sequence[Array]) -> Array:
    """Where a float is cast to an integer that can't hold it, which C leaves undefined."""
    wild = np.zeros(wanted.shape, bool)
    if dtypes.kind_of(dtypes.name_of(wanted.dtype)) != "int" or wanted.dtype.names:
        return wild
    limits, whole = dtypes.limits_of(wanted.dtype), wanted.astype(float)
    for array in inputs:
        if is_inexact(array) and array.shape == wanted.shape:
            values = _widened(array).real
            wild |= (values < limits.min) & (whole != limits.min)
            wild |= (values > limits.max) & (whole != limits.max)
    return wild
