"""Compares two kernels of a `random` op, which may draw different numbers for one seed.

Some statistics of their results must agree over many seeds. A few runs look for a
suspect, and only a much larger sample can fail it, so that chance doesn't.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import count, islice

import numpy as np

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..calls.seeds import SEED_LIMIT
from ..sampling.calls import DrawnCall
from .agreement import Results

_STAGES = ((2, 12, 3), (6, 24, 2.5), (40, 40, 8))
"""Runs of the kernel under test, which may be slow, runs of the reference, and how many
standard errors apart a statistic must be to stay suspect."""
_LEAST_DRAWS = 400
"""Fewer numbers than this may repeat by chance."""

_Runs = Callable[[int], Results]


def reseeded(call: DrawnCall, turn: int) -> DrawnCall:
    return call._replace(seed=(call.seed + turn * 0x9E3779B97F4A7C15) % SEED_LIMIT)


@np.errstate(all="ignore")
def other_distribution(actual: _Runs, expected: _Runs, tolerance: float) -> str | None:
    """How the two differ, if they do. Each gives the results for the seed of a number."""
    actual, expected = cache(actual), cache(expected)
    sample = partial(_sample, _usual_signs([*map(expected, range(-4, 0))]))
    turns, suspects = count(), None
    for own_runs, reference_runs, errors in _STAGES:
        got = sample(actual, [*islice(turns, own_runs)])
        wanted = sample(expected, [*islice(turns, reference_runs)])
        suspects = [
            name
            for name in sorted(got.keys() & wanted.keys())
            if (suspects is None or name in suspects)
            and _gap(got[name], wanted[name], tolerance)
            > errors * _standard_error(got[name], wanted[name])
        ]
        if not suspects:
            return _repetition([actual(0), actual(1)], [expected(2), expected(3)])
    assert suspects
    a, b = got[suspects[0]], wanted[suspects[0]]
    return (
        f"over {len(a)} seeds, {suspects[0]} is {np.mean(a):.4g}, not {np.mean(b):.4g}"
    )


def _standard_error(a: Sequence[float], b: Sequence[float]) -> float:
    """A few runs say little of their variance, so the reference's stands for it."""
    variance = np.var(b if len(a) < len(b) else a)
    return float(np.sqrt(variance / len(a) + np.var(b) / len(b)))


def _gap(a: Sequence[float], b: Sequence[float], tolerance: float) -> float:
    """The distance between the means, less what rounding explains."""
    return float(abs(np.mean(a) - np.mean(b)) - tolerance * (1 + 2 * np.abs(b).mean()))


def _usual_signs(runs: Sequence[Results]) -> dict[str, Array]:
    """Weights for a mean that changes if elements are moved, unlike the other statistics."""
    first, *others = map(_numbers, runs)
    return {
        label: np.sign(sum((each[label] for each in others), values))
        for label, values in first.items()
        if values.ndim
        and all(label in e and e[label].shape == values.shape for e in others)
    }


def _sample(
    signs: Mapping[str, Array], run: _Runs, turns: Sequence[int]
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
            if (drawn := np.count_nonzero(signs)) >= _LEAST_DRAWS:
                power = abs(np.fft.rfft(signs, 2 * signs.size)) ** 2
                found[label] = np.fft.irfft(power)[1 : signs.size] / drawn
    return found
