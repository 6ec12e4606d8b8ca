"""The generated tests that run an op's kernels on calls drawn from its spec."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from math import inf
from types import MappingProxyType
from typing import Any
from unittest import SkipTest

from ..calls.overrides import op_of
from ..model.bounds import Bounds
from ..sampling.calls import DrawnCall, Narrowing, smallest_first
from ..sampling.search import Search
from ..sampling.small import small_calls
from .examples import call_in
from .gradients import Differentiator, check_formulas
from .subjects import subjects_of
from .trials import Trial, trials_passed


class Draws:
    """Valid calls of one op, and what its kernels must do on them.

    `examples` are the op's example tests. The other arguments are the spec's `tests`.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        examples: Sequence[Callable[[], None]] = (),
        *,
        requires: Sequence[str] = (),
        values: Mapping[str, Mapping[str, Any]] = MappingProxyType({}),
        keep: Sequence[str] = (),
        tolerance: Mapping[str, float] = MappingProxyType({}),
        skip: Sequence[str] = (),
    ) -> None:
        self.tolerance = {**tolerance, **dict.fromkeys(skip, inf)}
        """By comparison, where the spec gives one. It is `inf` for one to skip."""
        self._op = op_of(function)
        self._examples = examples
        bounds = {name: Bounds(**each) for name, each in values.items()}
        self._narrowing = Narrowing(requires, bounds, keep)

    @cached_property
    def calls(self) -> list[DrawnCall]:
        """Smallest first. Whoever runs a kernel on one takes a `copy()`."""
        op = self._op
        shown = [call for test in self._examples if (call := call_in(op, test))]
        search = Search(
            op.name,
            op.signature,
            shown,
            self._narrowing,
            op.backends,
            op.shape_function,
        )
        drawn = (each for c in search.conditions for each in small_calls(search, c))
        return smallest_first(each.call for each in (*search.examples, *drawn))

    def check_results(self) -> None:
        """Each result has the spec's dtype and shape, and no input changes.

        Each back end, and a kernel that is swapped in, gives what the reference does.
        """
        if not self._each(Trial.match_reference):
            raise SkipTest(f"no call of {self._op.name} could be drawn and run")

    def check_repeats(self) -> None:
        """The same call gives the same, and leaves an earlier result as it was."""
        self._each(Trial.repeat)

    def check_layouts(self) -> None:
        """How the inputs lie in memory makes no difference."""
        self._each(Trial.lay_out)

    def check_narrow_floats(self) -> None:
        """Each float dtype gives what the widest gives for the same values."""
        self._each(Trial.widen)

    def check_gradients(self) -> None:
        """The gradient formulas agree with finite differences of the kernel."""
        tolerance = self.tolerance.get("gradients")
        check_formulas(Differentiator(self._op), self.calls, tolerance)

    def _each(self, check: Callable[[Trial], None]) -> int:
        subjects = subjects_of(self._op)
        return trials_passed(check, self.calls, subjects, subjects, self.tolerance)
