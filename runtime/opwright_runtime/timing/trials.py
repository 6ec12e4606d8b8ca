"""Times one kernel on one call, and checks the result of every run.

The kernel always gets the same arrays, with new values written into them. So a cache
that goes by identity, address or shape gives a wrong result, and one that goes by
content is never hit while the clock runs.
"""

import statistics
from collections.abc import Callable, Hashable
from itertools import islice
from time import monotonic
from typing import NamedTuple

from ..attr_types import value_key
from ..errors import InternalError, OpError
from ..sampling.benchmarks import NewValues
from ..sampling.calls import DrawnCall
from ..testing.agreement import Results
from ..testing.frameworks import CannotRun
from ..testing.randomness import reseeded
from .devices import overlaps
from .judging import Judge
from .kernels import Outcome, TimedKernel

FEWEST_SAMPLES, MOST_SAMPLES = 5, 25
_ENOUGH_SECONDS = 2
"""For all samples, with their checks."""
_INPUTS_CHANGED_ALONE = 8
_PROBES = 256


class Wrong(Exception):
    """The kernel gets no time. The message says why."""


class Timing(NamedTuple):
    seconds: float
    bytes_per_second: float
    peak_bytes: int | None


class Trial:
    def __init__(
        self, kernel: TimedKernel, values: NewValues, judge: Judge | None
    ) -> None:
        """There is no judge for the reference itself."""
        self._kernel, self._values, self._judge = kernel, values, judge
        self._placed = kernel.placed(values.call)
        self._held: list[Outcome] = []
        """The first outcome and the last, so that their memory can't be free again."""
        self._peak: int | None = None
        self._turn = 0

    def run(self) -> Timing:
        """Raises `Wrong`, or `CannotRun` if the kernel refuses the call."""
        values, run = self._values, self._kernel.run
        first = self._checked(values.call, run, "")
        arrays = [*values.call.arrays, *first.results.values()]
        size = sum(array.nbytes for array in arrays if array is not None)
        self._checked(values.call, run, "when the call is repeated, ")
        changes = islice(values.in_each(), _INPUTS_CHANGED_ALONE if self._judge else 0)
        for label, call in changes:
            self._checked(call, run, f"after a part of {label} changed in place, ")
        samples: list[float] = []
        end = monotonic() + _ENOUGH_SECONDS
        while len(samples) < (MOST_SAMPLES if monotonic() < end else FEWEST_SAMPLES):
            samples.append(self._with_new_values(run).seconds)
        self._with_new_values(self._run_for_memory)
        seconds = statistics.median(samples)
        return Timing(seconds, size / seconds, self._peak)

    def _with_new_values(self, run: Callable[[DrawnCall], Outcome]) -> Outcome:
        self._turn += 1
        call = self._values.in_all()
        call = call._replace(seed=reseeded(call, 1000 * self._turn).seed)
        return self._checked(call, run, "on a later call, with new values, ")

    def _run_for_memory(self, placed: DrawnCall) -> Outcome:
        kernel = self._kernel
        outcome, self._peak = kernel.device.with_peak_memory(lambda: kernel.run(placed))
        return outcome

    def _checked(
        self, call: DrawnCall, run: Callable[[DrawnCall], Outcome], when: str
    ) -> Outcome:
        try:
            for target, array in zip(self._placed.arrays, call.arrays, strict=True):
                self._kernel.device.overwrite(target, array)
            # The reference runs second, or `empty` could find its result in memory.
            outcome = run(self._placed._replace(seed=call.seed))
            fault = self._fault(call, outcome)
        except CannotRun:
            raise
        except Exception as error:
            cause = f"it raised {type(error).__name__}: {error}"
            if type(error) is InternalError:
                cause = error.message
            elif not when and (isinstance(error, OpError) or self._is_guess):
                raise CannotRun(cause) from error
            raise Wrong(when + cause) from error
        if fault:
            raise Wrong(when + fault)
        self._held[1:] = [outcome]
        return outcome

    @property
    def _is_guess(self) -> bool:
        return self._judge is None and self._values.call.is_guess

    def _fault(self, call: DrawnCall, outcome: Outcome) -> str | None:
        at_first = _probes(outcome.results)
        if label := self._changed_input(call):
            return f"it changed its input {label}"
        if self._judge is None:
            return None
        if self._reuses_memory(outcome):
            return "it returned the memory of an earlier result, which it had kept"
        fault = self._judge.fault(self._kernel.results_for, call, outcome.results)
        if _probes(outcome.results) != at_first:
            return "its result changed after it had returned"
        return fault

    def _changed_input(self, call: DrawnCall) -> str | None:
        items, to_host = call.signature.items, self._kernel.device.to_host
        for old, new in zip(items(call.inputs), self._placed.arrays, strict=True):
            if not old.arg.mutable and value_key(to_host(new)) != value_key(old.tensor):
                return old.label
        return None

    def _reuses_memory(self, outcome: Outcome) -> bool:
        addresses = self._kernel.device.addresses
        earlier = [addresses(y) for each in self._held for y in each.outputs]
        return any(overlaps(addresses(y), earlier) for y in outcome.outputs)


def _probes(results: Results) -> Hashable:
    """Some elements, read too quickly for a thread that is still at work to finish."""
    arrays = (array for array in results.values() if array is not None)
    return value_key([a.flat[:: -(a.size // _PROBES + 1)] for a in arrays])
