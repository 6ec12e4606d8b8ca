"""One kernel on one drawn call, and the comparisons that its result must pass."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from math import inf
from types import MappingProxyType

import numpy as np

from ..sampling import variants
from ..sampling.calls import DrawnCall
from ..sampling.elements import is_inexact
from ..sampling.layouts import Layout
from .agreement import Results, disagreement, epsilon_of, usual_tolerance
from .pasting import program
from .subjects import Refused, Subject

_ADVICE = (
    "If the kernel is right, state the rule that this call breaks, or narrow the draws "
    "with the spec's `tests` key."
)
_RERUNS = 8
_PLAIN: Mapping[str, Layout] = MappingProxyType({})


class Trial:
    """Creating one runs the kernel. Any step raises `Refused` if a kernel refuses."""

    def __init__(
        self,
        subjects: Sequence[Subject],
        subject: Subject,
        call: DrawnCall,
        tolerance: Mapping[str, float],
        turn: int,
    ) -> None:
        self._subjects = subjects
        self._subject = subject
        self._tolerance = tolerance
        self._turn = turn
        self._results = self._run(subject, call)
        self._was_guess = call.is_guess
        self._call = call._replace(is_guess=False)  # the kernel has taken it

    def repeat(self) -> None:
        first = self._results
        kept = {label: a if a is None else a.copy() for label, a in first.items()}
        with suppress(Exception):  # a fault here shows on a call of its own
            self._subject.run(variants.with_other_values(self._call))
        if fault := disagreement(first, kept, [], 0):
            raise self._failure(f"a later call changed the result: {fault}")
        tolerance = self._tolerance.get("repeats", 4 * epsilon_of(kept.values()))
        for byte in (0x5A, 0xA5):
            _soil_memory(kept, byte)
            again = self._run(self._subject, self._call)
            if fault := disagreement(again, kept, [], tolerance):
                raise self._failure(f"the same call gave another result: {fault}")

    def lay_out(self) -> None:
        subject, call = self._subject, self._call
        for layouts in variants.layouts_for(call, self._turn):
            given = f"for {[*layouts.values()][0].name} {' and '.join(layouts)}"
            try:
                results = self._run(subject, call, layouts)
            except Refused as refusal:
                raise self._failure(f"{given}, it raised {refusal}", layouts) from None
            fault = self._compare(["layouts"], results, subject, call, self._results)
            if fault and not (subject.op.stateful and self._is_chance(layouts)):
                message = f"{given}, {fault} as for contiguous inputs"
                raise self._failure(message, layouts)

    def widen(self) -> None:
        if (wide := variants.widened(self._call)) is None:
            return
        pairs = zip(wide.arrays, self._call.arrays, strict=True)
        dtype = next(new.dtype for new, old in pairs if new.dtype != old.dtype)
        if self._subject.serves(wide):
            self._match(["narrow_floats"], self._subject, wide, f"in {dtype}")
        else:
            reference = self._reference(wide)
            source = f"in {dtype} from {reference.title}"
            self._match(["narrow_floats", "backends"], reference, wide, source)

    def match_reference(self) -> None:
        reference = self._reference(self._call)
        if reference is not self._subject:
            self._match(["backends"], reference, self._call, f"from {reference.title}")

    def _match(
        self, kinds: Sequence[str], reference: Subject, call: DrawnCall, source: str
    ) -> None:
        if inf in map(self._tolerance.get, kinds):
            return
        expected = self._run(reference, call._replace(is_guess=self._was_guess))
        if reference.op.stateful:  # it may draw other random numbers
            fault = _stray_nan(self._results, expected)
        else:
            fault = self._compare(kinds, self._results, reference, call, expected)
        if fault:
            raise self._failure(f"{fault} as {source}")

    def _reference(self, call: DrawnCall) -> Subject:
        for subject in self._subjects:
            if subject.serves(call):
                return subject
        raise Refused

    def _compare(
        self,
        kinds: Sequence[str],
        results: Results,
        reference: Subject,
        call: DrawnCall,
        expected: Results,
    ) -> str | None:
        """`reference` gave `expected` for `call`."""
        usual = usual_tolerance(epsilon_of([*self._call.arrays, *results.values()]))
        near = partial(_run_neighbours, reference, call, usual / 2)
        tolerance = max(
            (self._tolerance[k] for k in kinds if k in self._tolerance), default=usual
        )
        return disagreement(results, expected, call.arrays, tolerance, near)

    def _is_chance(self, layouts: Mapping[str, Layout]) -> bool:
        """Whether the op's results vary, even from a fresh state."""
        plain, other = (
            [self._run(self._subject, self._call, each) for _ in range(_RERUNS)]
            for each in (_PLAIN, layouts)
        )
        varies = any(disagreement(run, self._results, [], 0) for run in plain)
        return varies or not all(disagreement(run, plain[0], [], 0) for run in other)

    def _run(
        self, subject: Subject, call: DrawnCall, layouts: Mapping[str, Layout] = _PLAIN
    ) -> Results:
        try:
            return subject.run(variants.laid_out(call, layouts))
        except Refused:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise self._failure(cause, layouts, subject, call) from error

    def _failure(
        self,
        cause: str,
        layouts: Mapping[str, Layout] = _PLAIN,
        subject: Subject | None = None,
        call: DrawnCall | None = None,
    ) -> AssertionError:
        subject = subject or self._subject
        text = program(subject.op, call or self._call, subject.setup, layouts)
        return AssertionError(
            f"{subject.op.name}, with {subject.title}: {cause}\n\n{text}\n\n{_ADVICE}"
        )


def trials_passed(
    check: Callable[[Trial], None],
    calls: Sequence[DrawnCall],
    tried: Sequence[Subject],
    references: Sequence[Subject],
    tolerance: Mapping[str, float],
) -> int:
    """Checks each tried kernel on each call. Gives how often a kernel took its call."""
    count = 0
    for call in calls:
        for subject in tried:
            with suppress(Refused):
                trial = Trial(references, subject, call, tolerance, count)
                count += 1
                check(trial)
    return count


def _run_neighbours(subject: Subject, call: DrawnCall, step: float) -> list[Results]:
    found = []
    for neighbour in variants.neighbours(call._replace(is_guess=True), step):
        with suppress(Refused):
            found.append(subject.run(neighbour.copy()))
    return found


def _soil_memory(results: Results, byte: int) -> None:
    """Frees blocks of the results' sizes, so that a part left unwritten shows."""
    arrays = [array for array in results.values() if array is not None]
    blocks = [np.full(array.nbytes, byte, np.uint8) for array in arrays * 8]
    blocks.clear()


def _stray_nan(results: Results, expected: Results) -> str | None:
    for label, got in results.items():
        wanted = expected.get(label)
        if got is None or wanted is None or not is_inexact(got):
            continue
        if np.isnan(got).any() and np.isfinite(wanted).all():
            return f"{label} holds NaN, and isn't finite"
    return None
