"""Holds a kernel's result for one large call to the reference."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from math import inf
from typing import Any

import numpy as np

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..calls.backends import Backend
from ..calls.op import Op
from ..calls.preference import REFERENCE
from ..sampling import variants
from ..sampling.calls import DrawnCall
from ..testing.agreement import Results, epsilon_of, usual_tolerance
from ..testing.frameworks import CannotRun
from ..testing.randomness import other_distribution, reseeded
from .differences import difference
from .kernels import TimedKernel

_LARGE = 2**20
_NEIGHBOURS_IF_LARGE = 12
_SUSPECT_DEVIATIONS = 5
_LEAST_DRAWS = 64
"""Fewer random numbers than this may repeat by chance."""

_Run = Callable[[DrawnCall], Results]


class Judge:
    """Its methods raise `CannotRun` if the reference can't tell what is right."""

    def __init__(
        self,
        op: Op[Any],
        reference: Backend,
        call: DrawnCall,
        tolerance: Mapping[str, float],
    ) -> None:
        """`tolerance` is by comparison, where the spec gives one. `inf` skips one."""
        if tolerance.get("backends") == inf:
            raise CannotRun("the spec's `tests` skips the comparison of back ends")
        self._op, self._reference, self._tolerance = op, reference, tolerance
        name = reference.name
        self._title = "the reference" if name == REFERENCE else f"the back end {name!r}"
        self._kernels: dict[object, TimedKernel] = {}
        self._has_sampled = False
        try:
            self._kernel_for(call)
            self._widens = False
        except CannotRun as reason:  # it may still take wider floats
            if variants.widened(call) is None:
                raise CannotRun(f"{self._title} can't check it: {reason}") from None
            self._widens = True
        if op.stateful and not op.random:
            first, second = self._expected(call), self._expected(call)
            if difference(first, second, [], self._tolerance_for(call, first)):
                raise CannotRun(f"{self._title} gives another result on each call")

    def fault(self, run: _Run, call: DrawnCall, results: Results) -> str | None:
        """`run` is the kernel that gave `results`."""
        tolerance = self._tolerance_for(call, results)
        if self._op.random:
            return self._random_fault(run, call, results, tolerance)
        fault = self._difference(results, call, tolerance)
        # A kernel may be more exact than the reference is in a narrow dtype.
        may_widen = not self._widens and self._tolerance.get("narrow_floats") != inf
        if fault and may_widen and (wide := variants.widened(call)):
            with suppress(CannotRun):
                if not self._difference(results, wide, tolerance):
                    return None
        return fault and f"{fault} as from {self._title}"

    def _difference(
        self, results: Results, call: DrawnCall, tolerance: float
    ) -> str | None:
        step = usual_tolerance(epsilon_of(results.values()) or epsilon_of(call.arrays))
        near = partial(self._neighbours, call, step / 2)
        return difference(results, self._expected(call), call.arrays, tolerance, near)

    def _neighbours(self, call: DrawnCall, step: float) -> Iterator[Results]:
        is_large = sum(array.size for array in call.arrays) > _LARGE
        count = _NEIGHBOURS_IF_LARGE if is_large else None
        for neighbour in islice(variants.neighbours(call, step), count):
            if neighbour.attrs is call.attrs:  # the kernel is bound to those
                with suppress(CannotRun):
                    yield self._expected(neighbour)

    def _random_fault(
        self, run: _Run, call: DrawnCall, results: Results, tolerance: float
    ) -> str | None:
        """The kernel may draw other numbers than the reference, but from its seed."""
        expected = self._expected(call)
        if not difference(results, expected, call.arrays, tolerance):
            return None
        if fault := difference(run(call), results, call.arrays, tolerance):
            return (
                f"a copy of the call, with the same seed, gave another result: {fault}"
            )
        other_call = reseeded(call, -1)
        anchor = _numbers(self._expected(other_call))
        theirs, ours = _distances(expected, anchor), _distances(results, anchor)
        is_random = sum(map(np.count_nonzero, theirs.values())) >= _LEAST_DRAWS
        if is_random and not difference(run(other_call), results, [], 0):
            return "another seed gave the same result"
        ours, theirs = ours | _numbers(results), theirs | _numbers(expected)
        if self._has_sampled and not _are_apart(ours, theirs):
            return None
        self._has_sampled = True

        def by_seed(kernel: _Run, turn: int) -> Results:
            found = kernel(reseeded(call, turn))
            # These show a result with the right statistics, but in the wrong places.
            return {**found, **_distances(found, anchor)}

        fault = other_distribution(
            partial(by_seed, run), partial(by_seed, self._expected), tolerance
        )
        if not fault and _has_nan(results) and not _has_nan(expected):
            return "its result holds NaN"
        return fault and f"{fault} as from {self._title}"

    def _tolerance_for(self, call: DrawnCall, results: Results) -> float:
        usual = usual_tolerance(epsilon_of([*call.arrays, *results.values()]))
        return self._tolerance.get("backends", usual)

    def _expected(self, call: DrawnCall) -> Results:
        if self._widens:
            call = variants.widened(call) or call
        try:
            return self._kernel_for(call).results_for(call)
        except Exception as error:
            cause = error if isinstance(error, CannotRun) else repr(error)
            raise CannotRun(f"{self._title} can't check it: {cause}") from error

    def _kernel_for(self, call: DrawnCall) -> TimedKernel:
        key = tuple(array.dtype for array in call.arrays)
        if key not in self._kernels:
            self._kernels[key] = TimedKernel(self._op, self._reference, call)
        return self._kernels[key]


def _numbers(results: Results) -> dict[str, Array]:
    return {
        label: array.astype(np.float32)
        for label, array in results.items()
        if array is not None
        and array.size
        and (array.dtype == bool or dtypes.is_real(dtypes.name_of(array.dtype)))
    }


def _has_nan(results: Results) -> bool:
    return any(np.isnan(array).any() for array in _numbers(results).values())


@np.errstate(all="ignore")
def _distances(results: Results, anchor: Mapping[str, Array]) -> dict[str, Array]:
    return {
        f"the distance of {label} from another seed's": np.abs(array - anchor[label])
        for label, array in _numbers(results).items()
        if label in anchor and array.shape == anchor[label].shape
    }


@np.errstate(all="ignore")
def _are_apart(ours: Mapping[str, Array], theirs: Mapping[str, Array]) -> bool:
    """A quick look, which chance may trigger. It only asks for a larger sample."""
    for label in ours.keys() & theirs.keys():
        if ours[label].shape != theirs[label].shape:
            return True
        gaps = np.abs(ours[label]) - np.abs(theirs[label])
        error = gaps.std(dtype=float) / np.sqrt(gaps.size)
        if not abs(gaps.mean(dtype=float)) <= _SUSPECT_DEVIATIONS * error:
            return True
    return False
