"""Draws a backward op's calls by running the formulas that call it.

Such an op takes outputs of the forward op, which must fit its other inputs. No rule
can say that, so two right kernels may disagree on values that are drawn freely.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..arrays.dtypes import Array
from ..calls.op import Op
from ..calls.preference import REFERENCE, use_backend
from ..gradients import gradient_of
from ..model.arg import Arg
from ..model.signature import flatten
from ..sampling.calls import DrawnCall, Purpose
from ..sampling.elements import is_inexact
from .examples import intercepting
from .gradients import random_grads
from .implementations import backward_on_numpy, implementations_of
from .scope import without_deprecations


class FormulaCalls:
    """The calls of one op that are made while the gradients of others are computed."""

    def __init__(self, op: Op[Any]) -> None:
        self._op = op
        self.calls: list[DrawnCall] = []
        self._saved: dict[str, bool] = {}
        """The inputs that got a forward output, and whether that was never negative."""

    @np.errstate(all="ignore")
    def record(self, forward: Op[Any], calls: Sequence[DrawnCall]) -> None:
        implementations = implementations_of(forward)
        with without_deprecations(), use_backend(REFERENCE):
            for call in calls:
                serving = (each for each in implementations if each.serves(call))
                with suppress(Exception):  # the forward op's tests report any fault
                    self._record(forward, call, next(serving).forward(call))

    def _record(self, forward: Op[Any], call: DrawnCall, entries: list[Any]) -> None:
        op, outputs = self._op, [y for y in flatten(entries) if y is not None]

        def take(context: Any, inputs: Sequence[Any], attrs: Mapping[str, Any]) -> Any:
            made = call._replace(signature=op.signature, inputs=inputs, attrs=attrs)
            if all(np.isfinite(x).all() for x in made.arrays if is_inexact(x)):
                self.calls.append(made.copy())
                for arg, _, x in op.signature.items(inputs):
                    if any(np.may_share_memory(x, y) for y in outputs):
                        is_positive = x.dtype.kind != "c" and bool((x >= 0).all())
                        self._saved[arg.name] = is_positive and self._saved.get(
                            arg.name, True
                        )
            return op.call(inputs, [*attrs.values()])

        rng = np.random.default_rng(len(self.calls))
        grads = random_grads(forward, entries, rng, call.purpose is Purpose.LONG_SUM)
        with intercepting(op, take):
            backward_on_numpy(
                forward, call, gradient_of(forward).inputs, entries, grads
            )

    def beside(self, free: Sequence[DrawnCall]) -> Iterator[DrawnCall]:
        """The freely drawn calls, as far as they still tell something.

        They are compared between kernels only for an option that no formula uses.
        """
        if not self._saved:
            yield from free
            return
        reached = {option for call in self.calls for option in self._options(call)}
        for call in free:
            is_new = not reached.issuperset(self._options(call))
            if is_new or call.purpose is Purpose.SMALL:
                yield call.with_arrays(self._tamed)._replace(is_consistent=is_new)

    def _options(self, call: DrawnCall) -> Iterator[object]:
        signature = call.signature
        for arg, entry in zip(signature.inputs, call.inputs, strict=True):
            yield arg.name, *{array.dtype for array in flatten([entry])}
        for attr in signature.passed:
            if attr.choices or attr.type == "bool":
                yield attr.name, call.attrs[attr.name]
        with suppress(Exception):
            rules = self._op.check(call.inputs, call.attrs).types.rules
            yield from (each for each in self._op.backends if rules.admits(each.when))

    def _tamed(self, arg: Arg, array: Array) -> Array:
        """With the sign and the size that real values have."""
        is_float = is_inexact(array) and array.dtype.kind != "c"
        if arg.name not in self._saved or arg.values is not None or not is_float:
            return array
        values = array.astype(float)
        values = np.where(abs(values) > 3, values / 200, values)
        return np.asarray(abs(values) if self._saved[arg.name] else values, array.dtype)
