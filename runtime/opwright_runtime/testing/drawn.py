"""The generated tests that run an op's kernels on calls drawn from its spec."""

import runpy
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from math import inf
from pathlib import Path
from types import MappingProxyType
from typing import Any
from unittest import SkipTest

from ..calls.op import Op
from ..calls.overrides import op_of
from ..model.bounds import Bounds
from ..model.tensor_expressions import functions_in
from ..sampling.attempt import Scale
from ..sampling.calls import DrawnCall, Narrowing, Purpose, smallest_first
from ..sampling.search import Search
from ..sampling.suite import calls_to_test
from ..sampling.traits import Novelty, memory_traits, option_traits
from ..sampling.variants import layouts_for, widened
from .examples import call_in
from .formula_calls import FormulaCalls
from .frameworks import CannotRun
from .gradients import check_formulas
from .implementations import (
    Implementation,
    Refused,
    backend_named,
    implementation_of,
    implementations_of,
)
from .pasting import program
from .runs import Run

_NOTHING: Mapping[str, Any] = MappingProxyType({})
_TWO_BLOCKS = 140
"""Tests that run a call several times leave out longer axes, to spare slow kernels."""
_MAX_COMBINED_SPLITS = 24
_MAX_MASKS = 24


class Draws:
    """Valid calls of one op, and what its kernels must do on them.

    `examples` are the op's example tests. `called_by` has the test files of the ops
    whose formulas call this one. The other arguments are the spec's `tests`.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        examples: Sequence[Callable[[], None]] = (),
        *,
        called_by: Sequence[Path] = (),
        requires: Sequence[str] = (),
        values: Mapping[str, Mapping[str, Any]] = _NOTHING,
        keep: Sequence[str] = (),
        sizes: Mapping[str, Sequence[int]] = _NOTHING,
        tolerance: Mapping[str, float] = _NOTHING,
        skip: Sequence[str] = (),
    ) -> None:
        self.tolerance = {**tolerance, **dict.fromkeys(skip, inf)}
        """By comparison, where the spec gives one. It is `inf` for one to skip."""
        self.op = op_of(function)
        self._examples = examples
        self._called_by = called_by
        bounds = {name: Bounds(**each) for name, each in values.items()}
        self._narrowing = Narrowing(requires, bounds, keep, sizes)

    def search(self) -> Search:
        """A new search, which knows the examples and the spec's `tests`."""
        op = self.op
        shown = [call for test in self._examples if (call := call_in(op, test))]
        return Search(
            op.name,
            op.signature,
            shown,
            self._narrowing,
            op.backends,
            op.shape_function,
        )

    @cached_property
    def calls(self) -> list[DrawnCall]:
        """Smallest first."""
        search = self.search()
        free = calls_to_test(search)
        recorded = FormulaCalls(self.op)
        for path in self._called_by:
            forward: Draws = runpy.run_path(str(path))["DRAWS"]
            recorded.record(forward.op, calls_to_test(forward.search()))
        real = [c for c in recorded.calls if search.check(c, scale=Scale(2**40))]
        return smallest_first([*real, *recorded.beside(free)])

    def check_kernel(self) -> None:
        """Each result has the spec's dtype and shape, and no input changes.

        A kernel that is swapped in also gives what the reference does.
        """
        every = self._implementations()
        tried = [each for each in every if each.is_reference or each.backend is None]
        if tried:
            self._check_results(tried, every)

    def check_backend(self, name: str) -> None:
        """As `check_kernel`, and the back end gives what the reference does."""
        own = implementation_of(self.op, backend_named(self.op, name))
        every = [
            own if e.backend == own.backend else e for e in self._implementations()
        ]
        self._check_results([own], every)

    def check_results(self) -> None:
        """`check_kernel` and each `check_backend` at once, as the tests of 0.2 have it."""
        for backend in self.op.backends:
            try:
                implementation_of(self.op, backend)
            except CannotRun as reason:
                warnings.warn(str(reason), stacklevel=2)
        every = self._implementations()
        self._check_results(every, every)

    def check_refusals(self) -> None:
        """Each kernel takes calls of other shapes than the examples', and most of them."""
        search = self.search()
        if search.keeps_shapes:
            return
        shown = {_shapes(each.call) for each in search.examples}
        calls = [c for c in self.calls if not c.is_long and _shapes(c) not in shown]
        if not shown and all(call.is_guess for call in calls):
            return  # as for an op that was just imported; `test_results` says what ran
        # No rule can say which text a parser takes.
        calls = [c for c in calls if not any(a.dtype.hasobject for a in c.arrays)]
        for each in self._implementations():
            served = [call for call in calls if each.serves(call)]
            if served and (shown or len({*map(_shapes, served)}) > 1):
                _check_acceptance(each, served)

    def check_repeats(self) -> None:
        """The same call gives the same, and leaves an earlier result as it was."""
        calls = [c for c in self._short_calls() if c.purpose is not Purpose.COMBINED]
        for each in self._implementations():
            novelty = Novelty(memory_traits)
            new = filter(novelty.is_new, _thinned(calls, each, 12))
            for run in self._runs(new, [each]):
                novelty.take(run.call)
                with suppress(Refused):
                    run.repeat()

    def check_seeds(self) -> None:
        """A `random` op repeats its result for one seed, and not for another."""
        for each in self._implementations():
            calls = _thinned(self._short_calls(), each, 12)
            runs, varies = [*self._runs(calls, [each])], False
            for run in runs:
                with suppress(Refused):
                    varies |= run.differs_by_seed()
            if runs and not varies:
                raise runs[-1].failure("no call gave another result for another seed")

    def check_layouts(self) -> None:
        """How the inputs lie in memory makes no difference."""
        # A gradient that draws the forward call's numbers again has another layout.
        shares_numbers = self._called_by or _calls_random_op(self.op)
        may_redraw = self.op.random and not shares_numbers
        # Matrices come first, so that each option meets the layouts that need two axes.
        short = sorted(self._short_calls(), key=lambda call: _rank(call) < 2)
        for each in self._implementations():
            calls, novelty = short, Novelty(option_traits)
            if each.is_reference:
                calls = [c for c in calls if c.purpose is not Purpose.COMBINED]
            unusual = [*filter(Novelty(memory_traits).take, calls)]
            taking_turns = {*map(id, _thinned(unusual, each, 16))}
            for turn, call in enumerate(calls):
                # All layouts are tried once for each option. Other calls get one each.
                is_new = _shows_strides(call) and novelty.is_new(call)
                layouts = [*layouts_for(call, turn, is_for_tensors=bool(each.runner))]
                if not layouts or not (is_new or id(call) in taking_turns):
                    continue
                for run in self._runs([call], [each]):
                    for layout in layouts if is_new else [layouts[turn % len(layouts)]]:
                        run.lay_out(layout, may_redraw)
                    if is_new:
                        novelty.take(call)

    def check_narrow_floats(self) -> None:
        """Each float dtype gives what the widest gives for the same values."""
        calls = [call for call in self.calls if not call.is_long and _is_narrow(call)]
        for run in self._runs(calls, self._unmatched()):
            with suppress(Refused):
                run.match_widest()

    def check_independent(self) -> None:
        """A call gives the same when it is cut in two along an `independent` axis."""
        short, is_tested = self._short_calls(), False
        combined = [call for call in short if call.purpose is Purpose.COMBINED]
        combined = combined[:: len(combined) // _MAX_COMBINED_SPLITS + 1]
        others = [call for call in short if call.purpose is not Purpose.COMBINED]
        for each in self._unmatched():
            novelty = Novelty(option_traits)
            new = (c for c in others if novelty.is_new(c))
            for run in self._runs(new, [each]):
                if run.split():
                    is_tested = True
                    if _shows_strides(run.call):
                        novelty.take(run.call)
            for run in self._runs(combined, [each]):
                is_tested |= run.split()
        if not is_tested:
            raise SkipTest(f"no drawn call of {self.op.name} could be cut in two")

    def check_gradients(self) -> None:
        """The formulas agree with finite differences, with the kernel and each back end."""
        check_formulas(self._implementations(), self.calls, self.tolerance)

    def _check_results(
        self, tried: Sequence[Implementation], every: Sequence[Implementation]
    ) -> None:
        count, narrowed = 0, {*self._narrowing.values, *self._narrowing.keep}
        for each in tried:
            calls, masks = self.calls, 0
            if each is every[0]:  # there is nothing to compare its sums with
                calls = [c for c in calls if c.purpose is not Purpose.LONG_SUM]
            for run in self._runs(calls, [each], every):
                count += 1
                with suppress(Refused):
                    run.match_reference()
                    if masks < _MAX_MASKS and not (self._called_by or run.call.is_long):
                        masks += run.match_with_mask(narrowed)
        if not count:
            titles = " or ".join(each.title for each in tried)
            raise SkipTest(f"no drawn call of {self.op.name} was taken by {titles}")

    def _implementations(self) -> list[Implementation]:
        op = self.op
        if found := implementations_of(op):
            return found
        for backend in filter(None, (op.reference, *op.backends)):
            implementation_of(op, backend)  # raises with the reason
        raise SkipTest(f"{op.name} has no kernel")

    def _unmatched(self) -> list[Implementation]:
        """Leaves out a back end for tensors if its results are held to a reference's."""
        first, *others = self._implementations()
        is_matched = first.is_reference and self.tolerance.get("backends") != inf
        return [first, *(each for each in others if not (is_matched and each.runner))]

    def _short_calls(self) -> list[DrawnCall]:
        return [call for call in self.calls if call.longest_axis <= _TWO_BLOCKS]

    def _runs(
        self,
        calls: Iterable[DrawnCall],
        tried: Sequence[Implementation] = (),
        every: Sequence[Implementation] = (),
    ) -> Iterator[Run]:
        """A run of each tried kernel, by default of all, on each call that it takes."""
        every = every or self._implementations()
        for call in calls:
            for each in tried or every:
                try:
                    run = Run(each, call, every, self.tolerance)
                except Refused:
                    continue
                yield run


def beside(file: str, *names: str) -> list[Path]:
    """The paths of other test files in the same folder."""
    return [Path(file).with_name(name) for name in names]


def check_backend(node_class: Any, name: str, draws: Draws | None = None) -> None:
    """Holds a back end to the reference, or skips with the reason why it can't run."""
    if draws is None:  # so only the examples run it
        implementation_of(node_class._op, backend_named(node_class._op, name))
    else:
        draws.check_backend(name)


def _check_acceptance(
    implementation: Implementation, calls: Sequence[DrawnCall]
) -> None:
    """A guess isn't counted against a kernel that takes some other call."""
    stated = [call for call in calls if not call.is_guess]
    stated = [*_thinned(stated, implementation, 16)]
    refusals, taken, sampled = [], 0, {*map(id, stated)}
    for turn, call in enumerate([*stated, *(c for c in calls if id(c) not in sampled)]):
        try:
            Run(implementation, call, [], _NOTHING)
            taken += 1
        except Refused as error:
            refusals.append((call, error))
        if taken and (2 * taken >= len(stated) or turn >= len(stated) - 1):
            break
    refused = min(len(refusals), len(stated))
    if taken and 2 * refused <= len(stated):
        return
    op, (call, refusal) = implementation.op, refusals[len(refusals) // 2]
    share = f"{refused} of {len(stated)}" if taken else f"all {len(calls)}"
    message = (
        f"{op.name}: {implementation.title} refused {share} drawn calls whose shapes "
        f"differ from the examples', so the spec may be missing a rule. It raised "
        f"{refusal} for this one:\n\n{program(op, call, implementation.setup, {})}\n\n"
        "State the rule, or turn this test off with `tests: {skip: [refusals]}`."
    )
    if not taken:
        raise AssertionError(message)
    warnings.warn(message, stacklevel=3)


def _thinned(
    calls: Sequence[DrawnCall], implementation: Implementation, count: int
) -> Sequence[DrawnCall]:
    """About `count` for a back end that takes tensors, as it may be interpreted."""
    if implementation.runner is None:
        return calls
    served = [call for call in calls if implementation.serves(call)]
    return served[:: -(len(served) // count + 1)][::-1]


def _calls_random_op(op: Op[Any]) -> bool:
    names = (n for each in op.signature.formulas.values() for n in functions_in(each))
    return any(op_of(op.dialect._function_called(name)).random for name in names)


def _shapes(call: DrawnCall) -> tuple[object, ...]:
    """Leaving out an optional input makes no new shape."""
    items = call.signature.items(call.inputs)
    return tuple(item.tensor.shape for item in items if not item.arg.optional)


def _shows_strides(call: DrawnCall) -> bool:
    """Whether its largest input has no axis so short that its stride is unused."""
    largest = max(call.arrays, key=lambda array: array.size, default=None)
    return largest is not None and min(largest.shape, default=0) > 1


def _rank(call: DrawnCall) -> int:
    return max((array.ndim for array in call.arrays), default=0)


def _is_narrow(call: DrawnCall) -> bool:
    return call.is_consistent and widened(call) is not None
