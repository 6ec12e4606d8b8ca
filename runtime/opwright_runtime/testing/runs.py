"""One kernel's result for one drawn call, and the comparisons that it must pass."""

from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from functools import partial
from math import inf

import numpy as np

from ..sampling import variants
from ..sampling.calls import DrawnCall
from ..sampling.elements import is_inexact
from ..sampling.layouts import Layouts
from . import randomness, slices
from .agreement import Results, disagreement, epsilon_of, usual_tolerance
from .implementations import Implementation, Refused
from .pasting import program

_ADVICE = (
    "If the kernel is right, state the rule that this call breaks, or narrow the draws "
    "with the spec's `tests` key."
)
_RERUNS = 8


class Run:
    """Creating one runs the kernel.

    Any step raises `Refused` if a kernel refuses, and AssertionError if it is wrong.
    """

    def __init__(
        self,
        implementation: Implementation,
        call: DrawnCall,
        references: Sequence[Implementation],
        tolerance: Mapping[str, float],
    ) -> None:
        """The first of `references` that serves a call says what is right.

        `tolerance` is by comparison, where a spec gives one. `inf` skips a comparison.
        """
        self._own = implementation
        self._references = references
        self._tolerance = tolerance
        self.results = self._run(implementation, call)
        self._was_guess = call.is_guess
        self.call = call._replace(is_guess=False)  # the kernel has taken it

    def match_reference(self) -> None:
        reference = self._reference(self.call)
        if reference is self._own or not self.call.is_consistent:
            return
        fault = self._fault_against(["backends"], reference, self.call)
        # A back end may be more exact than the reference is in a narrow dtype.
        wide = variants.widened(self.call) if fault else None
        if wide and self._tolerance.get("narrow_floats") != inf:
            with suppress(Refused):
                if not self._fault_against(["backends"], reference, wide):
                    return
        if fault:
            raise self.failure(f"{fault} as from {reference.title}")

    def match_with_mask(self, spared: Container[str]) -> bool:
        """Tries minus infinity where the reference takes it as a mask, as softmax does.

        Anywhere else, a right kernel may make NaN of it. True if there was such a place.
        """
        reference, is_tested = self._reference(self.call), False
        if reference is self._own or reference.op.takes_context:
            return False
        for call in variants.masked(self.call, spared):
            with suppress(Refused):
                after = self._run(reference, call._replace(is_guess=True))
                if _acts_as_mask(self._run(reference, self.call), after, call):
                    Run(self._own, call, [reference], self._tolerance).match_reference()
                    is_tested = True
        return is_tested

    def match_widest(self) -> None:
        wide = variants.widened(self.call)
        if wide is None or not self.call.is_consistent:
            return
        pairs = zip(wide.arrays, self.call.arrays, strict=True)
        dtype = next(new.dtype for new, old in pairs if new.dtype != old.dtype)
        kinds, reference, source = ["narrow_floats"], self._own, f"in {dtype}"
        if not self._own.serves(wide):
            kinds, reference = [*kinds, "backends"], self._reference(wide)
            source += f" from {reference.title}"
        if self._own.op.random:  # another dtype may draw other numbers
            fault = _stray_nan(self.results, self._run(reference, wide))
        else:
            fault = self._fault_against(kinds, reference, wide)
        if fault:
            raise self.failure(f"{fault} as {source}")

    def repeat(self) -> None:
        first = self.results
        kept = {label: a if a is None else a.copy() for label, a in first.items()}
        with suppress(Exception):  # a fault here shows on a call of its own
            self._own.run(variants.with_other_values(self.call))
        if fault := disagreement(first, kept, [], 0):
            raise self.failure(f"a later call changed the result: {fault}")
        tolerance = self._tolerance.get("repeats", 4 * epsilon_of(kept.values()))
        for byte in (0x5A, 0xA5):
            _soil_memory(kept, byte)
            again = self._run(self._own, self.call)
            fault = disagreement(again, kept, [], tolerance)
            if fault and not self._own.is_reference:  # atomic adds come in any order
                fault = self._compare(["repeats"], again, self._own, self.call, kept)
            if fault:
                raise self.failure(f"the same call gave another result: {fault}")

    def differs_by_seed(self) -> bool:
        """Fails unless the same seed repeats the result."""
        own, call = self._own, self.call
        again = self._run(own, call)
        # Not `_compare`, whose nearby calls would vary too, and so excuse any difference.
        tolerance = self._tolerance_for(["repeats"], again)
        if fault := disagreement(again, self.results, call.arrays, tolerance):
            raise self.failure(f"the same seed gave another result: {fault}")
        other = self._run(own, randomness.reseeded(call, 1))
        return disagreement(other, self.results, [], 0) is not None

    def lay_out(self, layouts: Layouts, may_redraw: bool) -> None:
        """With `may_redraw`, a `random` op may draw its numbers in memory order."""
        own, call = self._own, self.call
        given = f"for {[*layouts.values()][0].name} {' and '.join(layouts)}"
        try:
            results = self._run(own, call, layouts)
        except Refused as refusal:
            raise self.failure(f"{given}, it raised {refusal}", layouts) from None
        fault = self._compare(["layouts"], results, own, call, self.results)
        if fault and may_redraw:
            fault = randomness.other_distribution(
                self._by_seed(own, call, layouts),
                self._by_seed(own, call),
                self._tolerance_for(["layouts"], results),
            )
        if fault and not (own.op.stateful and self._is_chance(layouts)):
            raise self.failure(f"{given}, {fault} as for contiguous inputs", layouts)

    def split(self) -> bool:
        """Holds the op to its `independent`. False if the call has no axis to cut."""
        own, call, is_tested = self._own, self.call, False
        for cut in slices.cuts(own.op, call):
            with suppress(Refused):  # a rule may ask for an even size, say
                joined = cut.join([self._run(own, part) for part in cut.parts])
                whole = {label: self.results[label] for label in joined}
                if fault := self._compare(["independent"], joined, own, call, whole):
                    raise self.failure(
                        f"`independent` doesn't hold: computed in two parts along "
                        f"{cut.where}, {fault} as in one call"
                    )
                is_tested = True
        return is_tested

    def failure(self, cause: str, layouts: Layouts | None = None) -> AssertionError:
        return _failure(self._own, self.call, cause, layouts)

    def _fault_against(
        self, kinds: Sequence[str], reference: Implementation, call: DrawnCall
    ) -> str | None:
        if inf in map(self._tolerance.get, kinds):
            return None
        expected = self._run(reference, call._replace(is_guess=self._was_guess))
        if not reference.op.takes_context:
            return self._compare(kinds, self.results, reference, call, expected)
        # The two may draw other random numbers.
        fault = _stray_nan(self.results, expected)
        if fault or reference.op.stateful:
            return fault
        return randomness.other_distribution(
            self._by_seed(self._own, self.call),
            self._by_seed(reference, call),
            self._tolerance_for(kinds, self.results),
        )

    def _by_seed(
        self,
        implementation: Implementation,
        call: DrawnCall,
        layouts: Layouts | None = None,
    ) -> Callable[[int], Results]:
        return lambda turn: self._run(
            implementation, randomness.reseeded(call, turn), layouts
        )

    def _reference(self, call: DrawnCall) -> Implementation:
        for implementation in self._references:
            if implementation.serves(call):
                return implementation
        raise Refused

    def _tolerance_for(self, kinds: Sequence[str], results: Results) -> float:
        usual = usual_tolerance(epsilon_of([*self.call.arrays, *results.values()]))
        stated = (self._tolerance[kind] for kind in kinds if kind in self._tolerance)
        return max(stated, default=usual)

    def _compare(
        self,
        kinds: Sequence[str],
        results: Results,
        reference: Implementation,
        call: DrawnCall,
        expected: Results,
    ) -> str | None:
        """`reference` gave `expected` for `call`."""
        step = self._tolerance_for([], results) / 2
        near = partial(neighbouring_results, reference.run, call, step)
        tolerance = self._tolerance_for(kinds, results)
        return disagreement(
            results, expected, call.arrays, tolerance, near, call.is_long
        )

    def _is_chance(self, layouts: Layouts) -> bool:
        """Whether the op's results vary, even from a fresh state."""
        plain, other = (
            [self._run(self._own, self.call, each) for _ in range(_RERUNS)]
            for each in (None, layouts)
        )
        varies = any(disagreement(run, self.results, [], 0) for run in plain)
        return varies or not all(disagreement(run, plain[0], [], 0) for run in other)

    @staticmethod
    def _run(
        implementation: Implementation, call: DrawnCall, layouts: Layouts | None = None
    ) -> Results:
        try:
            return implementation.run(call, layouts)
        except Refused:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise _failure(implementation, call, cause, layouts) from error


def neighbouring_results(
    run: Callable[[DrawnCall], Results], call: DrawnCall, step: float
) -> list[Results]:
    """The results for inputs that are off by a rounding error."""
    found = []
    for neighbour in variants.neighbours(call._replace(is_guess=True), step):
        with suppress(Refused):
            found.append(run(neighbour))
    return found


def _failure(
    implementation: Implementation, call: DrawnCall, cause: str, layouts: Layouts | None
) -> AssertionError:
    op, title = implementation.op, implementation.title
    text = program(op, call, implementation.setup, layouts or {})
    return AssertionError(f"{op.name}, with {title}: {cause}\n\n{text}\n\n{_ADVICE}")


def _acts_as_mask(before: Results, after: Results, call: DrawnCall) -> bool:
    """Whether all results stay finite, and the one element changes others or a total."""
    floats = [y for y in after.values() if y is not None and is_inexact(y)]
    if not all(np.isfinite(y).all() for y in floats):
        return False
    shapes = {array.shape for array in call.arrays if array.ndim > 1}
    for label, new in after.items():
        old = before.get(label)
        if new is not None and old is not None and new.shape == old.shape:
            changes = np.count_nonzero(new != old)
            if is_inexact(new) and changes > (new.shape in shapes):
                return True
    return False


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
