"""Compares two kernels of a `random` op, which may draw different numbers for one seed.

Some statistics of their results must agree over many seeds. A few runs look for a
suspect, and only a much larger sample can fail it, so that chance doesn't.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

import numpy as np

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..calls.seeds import SEED_LIMIT
from ..sampling.calls import DrawnCall
from .agreement import Results

_FIRST_RUNS = (2, 12)
"""Of the kernel under test, which may be slow, and of the reference."""
_SUSPECT_DEVIATIONS = 3
_LATER_RUNS = 40
_FAILING_DEVIATIONS = 8
_LEAST_DRAWS = 400
"""Fewer numbers than this may repeat by chance."""

_Runs = Callable[[int], Results]


def reseeded(call: DrawnCall, turn: int) -> DrawnCall:
    return call._replace(seed=(call.seed + turn * 0x9E3779B97F4A7C15) % SEED_LIMIT)


@np.errstate(all="ignore")
def other_distribution(actual: _Runs, expected: _Runs, tolerance: float) -> str | None:
    """How the two differ, if they do. Each gives the results for the seed of a number."""
    actual, expected = cache(actual), cache(expected)
    few, more = _FIRST_RUNS
    sample = partial(_sample, _usual_signs([*map(expected, range(-4, 0))]))
    got, wanted = sample(actual, range(few)), sample(expected, range(few, few + more))
    suspects = [
        name
        for name in got.keys() & wanted.keys()
        if _gap(got[name], wanted[name], tolerance)
        > _SUSPECT_DEVIATIONS * np.std(wanted[name]) / np.sqrt(few)
    ]
    if suspects:
        start, middle = few + more, few + more + _LATER_RUNS
        got = sample(actual, range(start, middle))
        wanted = sample(expected, range(middle, middle + _LATER_RUNS))
    for name in sorted({*suspects} & got.keys() & wanted.keys()):
        a, b = got[name], wanted[name]
        error = np.sqrt((np.var(a) + np.var(b)) / _LATER_RUNS)
        if _gap(a, b, tolerance) > _FAILING_DEVIATIONS * error:
            return (
                f"over {_LATER_RUNS} seeds, {name} is {np.mean(a):.4g}, "
                f"not {np.mean(b):.4g}"
            )
    return _repetition([actual(0), actual(1)], [expected(few), expected(few + 1)])


def _gap(a: Sequence[float], b: Sequence[float], tolerance: float) -> float:
    """The distance between the means, less what rounding explains."""
    return float(abs(np.mean(a) - np.mean(b)) - tolerance * (1 + 2 * np.abs(b).mean()))


def _usual_signs(runs: Sequence[Results]) -> dict[str, Array]:
    """Weights for a mean that changes if elements are moved, unlike the other statistics."""
    first, *others = map(_numbers, runs)
    return {
        label: np.sign(sum((each[label] for each in others), values))
        for label, values in first.items()
        if all(np.shape(each.get(label)) == values.shape != () for each in others)
    }


def _sample(
    signs: Mapping[str, Array], run: _Runs, turns: range
) -> dict[str, list[float]]:
    """The statistics that have a finite value for every seed."""
    found: dict[str, list[float]] = {}
    for turn in turns:
        for name, value in _statistics(run(turn), signs):
            found.setdefault(name, []).append(value)
    return {k: v for k, v in found.items() if np.isfinite(v).sum() == len(turns)}


def _statistics(
    results: Results, signs: Mapping[str, Array]
) -> Iterator[tuple[str, float]]:
    for label, values in _numbers(results).items():
        if label in signs and signs[label].shape == values.shape:
            yield f"the mean of {label} times its usual sign", (
                values * signs[label]
            ).mean()
        parts = {label: values}
        if values.ndim:  # a partial block is where tiled kernels go wrong
            axis = int(np.argmax(values.shape))
            parts[f"the end of {label}'s axis {axis}"] = values.take(-1, axis)
        for name, part in parts.items():
            yield f"the mean of {name}", part.mean()
            yield f"the mean size of {name}", np.abs(part).mean()
            yield f"the root mean square of {name}", np.sqrt(np.square(part).mean())


def _numbers(results: Results) -> dict[str, Array]:
    return {
        label: array.astype(float)
        for label, array in results.items()
        if array is not None
        and array.size
        and (array.dtype == bool or dtypes.is_real(dtypes.name_of(array.dtype)))
    }


def _repetition(actual: Sequence[Results], expected: Sequence[Results]) -> str | None:
    """Finds a kernel that draws the same numbers for each block or row."""
    got, wanted = _autocorrelations(*actual), _autocorrelations(*expected)
    for label in sorted(got.keys() & wanted.keys()):
        if got[label].max() > 0.45 and wanted[label].max() < 0.25:
            return (
                f"the random numbers in {label} repeat after "
                f"{got[label].argmax() + 1} elements, and aren't independent"
            )
    return None


def _autocorrelations(first: Results, second: Results) -> dict[str, Array]:
    """By lag, of which seed gave the larger element. That depends on chance alone."""
    found, others = {}, _numbers(second)
    for label, values in _numbers(first).items():
        if label in others and others[label].shape == values.shape:
            signs = np.nan_to_num(np.sign(abs(values) - abs(others[label]))).ravel()
            if (count := np.count_nonzero(signs)) >= _LEAST_DRAWS:
                power = abs(np.fft.rfft(signs, 2 * signs.size)) ** 2
                found[label] = np.fft.irfft(power)[1 : signs.size] / count
    return found
