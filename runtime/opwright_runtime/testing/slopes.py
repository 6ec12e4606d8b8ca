"""Judges a claimed slope by finite differences, and says when they can't tell.

No one step suits every function. A long one crosses kinks and jumps, and a short one
drowns in rounding. So each step estimates its own error, and a claim is wrong only if two
neighbouring steps agree on another slope and no shorter step contradicts them.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

_MARGIN = 4


class Slope(NamedTuple):
    value: float
    error: float

    def admits(self, claim: float, allowance: float) -> bool:
        return abs(claim - self.value) <= _MARGIN * self.error + allowance


class Verdict(NamedTuple):
    is_right: bool
    measured: float


def judge(
    claim: float,
    rise: Callable[[float], float],
    steps: Sequence[float],
    noise: float,
    allowance: float,
) -> Verdict | None:
    """`rise(t)` is `f(t) - f(0)` to within `noise`, or NaN. `steps` ascend."""
    slopes = []
    for step in steps:
        ahead, behind = rise(step), rise(-step)
        central = (ahead - behind) / (2 * step)
        if abs(claim - central) <= allowance:
            return Verdict(True, central)
        heights = (rise(-2 * step), behind, 0, ahead, rise(2 * step))
        slopes.append(_slope(heights, step, noise))
    pairs = [
        (long.error + short.error + abs(long.value - short.value), at)
        for at, (short, long) in enumerate(pairwise(slopes))
        if math.isfinite(short.error + long.error)
    ]
    if not pairs:
        return None
    error, at = min(pairs)
    best = Slope(slopes[at].value, error)
    if best.admits(claim, allowance):
        is_telling = _MARGIN * error <= 0.1 * abs(claim)
        return Verdict(True, best.value) if is_telling else None
    shorter = (each for each in slopes[:at] if math.isfinite(each.error))
    if all(each.admits(best.value, error + allowance) for each in shorter):
        return Verdict(False, best.value)
    return None


def _slope(heights: Sequence[float], step: float, noise: float) -> Slope:
    a, b, c, d = ((after - before) / step for before, after in pairwise(heights))
    # These are near 0 for a smooth function, and as large as any kink among the points.
    bends = abs(a - 2 * b + c) + abs(b - 2 * c + d)
    return Slope((7 * (b + c) - a - d) / 12, bends + noise / step)
