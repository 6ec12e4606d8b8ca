"""Holds an op's gradient formulas to finite differences of its kernel."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any, NamedTuple
from unittest import SkipTest

import numpy as np

from ..arrays.dtypes import Array
from ..attr_types import value_key
from ..calls.op import Op
from ..calls.state import fresh_state
from ..errors import UnimplementedError
from ..gradients import backward, gradient_of
from ..gradients.on_numpy import NumpyArrays
from ..model.arg import Arg
from ..model.signature import InputItem, flatten
from ..sampling.calls import DrawnCall, each_array
from ..sampling.elements import is_inexact
from ..sampling.variants import widened
from .pasting import program
from .scope import without_deprecations
from .slopes import judge

_MAX_ELEMENTS = 2000
_ELEMENTS_PROBED = 4
_ALL_ELEMENTS = "a random direction"


class _Precision(NamedTuple):
    epsilon: float
    steps: tuple[float, ...]
    """Relative to the values. No one is a round multiple of another."""
    tolerance: float


_DOUBLE = _Precision(2.3e-16, (1.1e-6, 1.3e-5, 1.7e-4, 1.9e-3), 1e-5)
_SINGLE = _Precision(1.2e-7, (1.3e-3, 3.7e-3, 1.1e-2, 2.9e-2), 2e-3)


class Differentiator:
    """Runs an op forward and backward. Lists have an entry for each input or output."""

    def __init__(self, op: Op[Any]) -> None:
        self.op = op

    def forward(self, call: DrawnCall) -> list[Any]:
        signature = self.op.signature
        values = [call.attrs[attr.name] for attr in signature.passed]
        result = self.op.call(call.inputs, values)
        return [*result] if len(signature.outputs) > 1 else [result]

    def backward(
        self,
        call: DrawnCall,
        wanted: Collection[str],
        outputs: Sequence[Any],
        grads: Sequence[Any],
    ) -> dict[str, Any]:
        arrays = NumpyArrays(self.op.dialect)
        return backward(
            self.op, arrays, wanted, call.inputs, call.attrs, outputs, grads
        )


@np.errstate(all="ignore")
def check_formulas(
    subject: Differentiator, calls: Sequence[DrawnCall], tolerance: float | None
) -> None:
    """Fails if a formula raises on one of the calls, or is wrong near one."""
    op, rng = subject.op, np.random.default_rng(0)
    unjudged, seen = set(gradient_of(op).inputs), set[object]()
    for call in calls:
        if sum(array.size for array in call.arrays) > _MAX_ELEMENTS:
            continue
        with without_deprecations():
            _Point(subject, call).claims(rng)
            wide = widened(call) or call
            traits = {*_traits(wide)}
            if not traits <= seen:
                judged = _check_near(subject, [wide, call], rng, tolerance)
                unjudged -= judged
                seen |= traits if judged else set()
    if unjudged:
        names = " and ".join(sorted(unjudged))
        raise SkipTest(f"no call let finite differences judge the formula for {names}")


def _traits(call: DrawnCall) -> Iterator[object]:
    """What could matter to a formula. A call with nothing new isn't worth its time."""
    for name, value in call.attrs.items():
        yield name, value_key([value])
    rank = max((array.ndim for array in call.arrays), default=0)
    yield rank, *(entry is None for entry in call.inputs)
    yield (*(value for value in call.attrs.values() if type(value) is bool),)
    for item in call.signature.items(call.inputs):
        yield item.label, item.tensor.dtype.kind
        yield item.label, *(min(size, 2) for size in item.tensor.shape)


def _check_near(
    subject: Differentiator,
    calls: Sequence[DrawnCall],
    rng: np.random.Generator,
    tolerance: float | None,
) -> set[str]:
    """The inputs that could be judged, near the first of the calls that allows any.

    A call's own values often lie on a kink or a tie, or are zeros and ones, at which
    wrong formulas come out right. So this looks at a random point close by.
    """
    with_formula = gradient_of(subject.op).inputs

    def moved(move: Callable[..., Array], arg: Arg, array: Array) -> Array:
        if arg.name in with_formula and is_inexact(array):
            return np.asarray(move(rng, array), array.dtype)
        return array

    for call in calls:
        for move in (_jittered, _positive):
            point = _Point(subject, call.with_arrays(partial(moved, move)))
            if point.is_usable() and (judged := point.check(rng, tolerance)):
                return judged
    return set()


class _Point:
    def __init__(self, subject: Differentiator, call: DrawnCall) -> None:
        self._subject, self._op, self._call = subject, subject.op, call
        self._gradient = gradient = gradient_of(subject.op)
        self._items = [
            item
            for item in call.signature.items(call.inputs)
            if item.arg.name in gradient.inputs and is_inexact(item.tensor)
        ]
        self._outputs = self._run(call)
        self._values = self._differentiable(self._outputs)

    def _run(self, call: DrawnCall) -> list[Any]:
        try:
            with fresh_state() if self._op.stateful else nullcontext():
                return self._subject.forward(call)
        except Exception:  # a refusal, or a fault that the other tests report
            return []

    def _differentiable(self, outputs: Sequence[Any]) -> list[Array]:
        named = zip(self._op.signature.outputs, outputs, strict=False)
        entries = [entry for arg, entry in named if arg.name in self._gradient.outputs]
        return [a for a in flatten(entries) if a is not None and is_inexact(a)]

    def is_usable(self) -> bool:
        values = self._values
        arrays = [*values, *(item.tensor for item in self._items)]
        has_elements = any(item.tensor.size for item in self._items)
        if not values or not has_elements or any(a.itemsize < 4 for a in arrays):
            return False
        again = self._run(self._call) if self._op.stateful else self._outputs
        repeats = all(map(np.array_equal, values, self._differentiable(again)))
        return repeats and all(np.isfinite(array).all() for array in arrays)

    def check(self, rng: np.random.Generator, tolerance: float | None) -> set[str]:
        """The loss is the inner product of the outputs and random gradients for them."""
        weights, claims = self.claims(rng)
        if not claims:
            return set()
        arrays = [*self._values, *(item.tensor for item in self._items)]
        is_double = all(np.finfo(array.dtype).bits >= 64 for array in arrays)
        precision = _DOUBLE if is_double else _SINGLE
        if tolerance is not None:
            precision = precision._replace(tolerance=tolerance)
        judged = set()
        for item in self._items:
            claim = claims[item.arg.name]
            claim = claim if item.position is None else claim[item.position]
            for where, direction in _directions(rng, item.tensor):
                if self._probe(item, where, direction, claim, weights, precision):
                    judged.add(item.arg.name)
                    if where == _ALL_ELEMENTS:
                        break
        return judged

    def claims(self, rng: np.random.Generator) -> tuple[list[Array], dict[str, Any]]:
        """Random gradients for the outputs, and what the formulas make of them."""
        weights = {id(y): _random(rng, y).astype(y.dtype) for y in self._values}
        grads = [each_array(lambda y: weights.get(id(y)), e) for e in self._outputs]
        wanted = {item.arg.name for item in self._items}
        if not weights or not wanted:
            return [], {}
        try:
            found = self._subject.backward(self._call, wanted, self._outputs, grads)
        except UnimplementedError:  # a function that a formula calls has no kernel
            return [], {}
        except Exception as error:
            raise self._failure(f"the gradient raised {error!r}") from error
        return [*weights.values()], found

    def _probe(
        self,
        item: InputItem,
        where: str,
        direction: Array,
        gradient: Array,
        weights: Sequence[Array],
        precision: _Precision,
    ) -> bool:
        """Whether the slope along one direction could be judged."""
        moves = direction != 0
        terms = (gradient[moves].conj() * direction[moves]).real
        claim, length = float(terms.sum()), _norm([direction])
        scale = _norm([terms]) if math.isfinite(claim) else 0
        # Where terms cancel, a right formula gives rounding errors in place of 0.
        allowance = precision.tolerance * scale + 16 * precision.epsilon * length
        products = [w * v for w, v in zip(weights, self._values, strict=True)]
        noise = 2 * precision.epsilon * _norm(products)
        rise = partial(self._rise, item, direction, weights)
        verdict = judge(claim, rise, precision.steps, noise, allowance)
        if verdict is not None and not verdict.is_right:
            raise self._failure(
                f"the gradient formula for {item.label} is wrong: along {where} it "
                f"gives the slope {claim / length:.6g}, but finite differences give "
                f"{verdict.measured / length:.6g}"
            )
        return verdict is not None

    def _rise(
        self, item: InputItem, direction: Array, weights: Sequence[Array], step: float
    ) -> float:
        moved = np.asarray(item.tensor + step * direction, item.tensor.dtype)
        call = self._call.with_arrays(lambda _, x: moved if x is item.tensor else x)
        values = self._differentiable(self._run(call))
        if [v.shape for v in values] != [v.shape for v in self._values]:
            return math.nan
        return sum(
            float(np.vdot(weight, after.astype(complex) - before).real)
            for weight, after, before in zip(weights, values, self._values, strict=True)
        )

    def _failure(self, cause: str) -> AssertionError:
        text = program(self._op, self._call, "", {})
        return AssertionError(f"{self._op.name}: {cause}, at this call:\n\n{text}")


def _jittered(rng: np.random.Generator, array: Array) -> Array:
    """Each value keeps its sign, and shrinks a little, which most domains allow.

    Next to one that is huge, tiny or not finite, no slope can be measured, so it goes.
    """
    is_plain = (np.abs(array) > 1e-3) & (np.abs(array) < 1e3)
    factors = 0.9 + 0.08 * _random(rng, array)
    return np.where(is_plain, array * factors, 5 * (1 - factors))


def _positive(rng: np.random.Generator, array: Array) -> Array:
    return np.asarray(0.55 + 0.35 * _random(rng, array))


def _directions(rng: np.random.Generator, array: Array) -> Iterator[tuple[str, Array]]:
    """One that moves all elements finds any wrong one. Single ones seldom meet a kink."""
    if not array.size:
        return
    sizes = np.abs(array).astype(float)
    direction = np.asarray(_random(rng, array) * (sizes + 0.1 * min(sizes.mean(), 1)))
    if array.size > 1:
        yield _ALL_ELEMENTS, direction
    for at in rng.permutation(array.size)[:_ELEMENTS_PROBED]:
        index = np.unravel_index(at, array.shape)
        single = np.zeros_like(direction)
        single[index] = (
            direction[index] if np.iscomplexobj(array) else abs(direction[index])
        )
        yield f"element {[*map(int, index)]}", single


def _random(rng: np.random.Generator, like: Array) -> Array:
    """Of either sign, and from 0.25 to 1 in size, so that every element counts."""
    size = (2, like.size)
    real, imaginary = rng.uniform(0.25, 1, size) * rng.choice([-1, 1], size)
    values: Array = real + 1j * imaginary if np.iscomplexobj(like) else real
    return values.reshape(like.shape)


def _norm(arrays: Sequence[Array]) -> float:
    return math.hypot(*(np.linalg.norm(a.astype(complex).ravel()) for a in arrays))
