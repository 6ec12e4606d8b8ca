"""Holds an op's gradient formulas to finite differences of its kernel."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple
from unittest import SkipTest

import numpy as np

from ..arrays.dtypes import Array
from ..calls.op import Op
from ..errors import UnimplementedError
from ..gradients import gradient_of
from ..model.arg import Arg
from ..model.signature import InputItem, flatten
from ..model.tensor_expressions import functions_in
from ..sampling.calls import DrawnCall, Purpose, each_array
from ..sampling.elements import is_inexact
from ..sampling.large import LONG_SIZES
from ..sampling.traits import Novelty, formula_traits, option_traits
from ..sampling.variants import widened
from .agreement import Results, disagreement, epsilon_of, usual_tolerance
from .implementations import Implementation, Refused
from .pasting import program
from .runs import neighbouring_results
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


@np.errstate(all="ignore")
@without_deprecations()
def check_formulas(
    implementations: Sequence[Implementation],
    calls: Sequence[DrawnCall],
    tolerance: Mapping[str, float],
) -> None:
    """Fails if a formula raises on one of the calls, or is wrong near one.

    Once one kernel's gradients are judged, the others' are compared with those, which
    is quicker and works in any dtype. A `random` op's kernels are each judged alone.
    """
    op = implementations[0].op
    calls = [call for call in calls if call.is_consistent]
    unjudged, trusted = set(gradient_of(op).inputs), None
    for each in implementations:
        if trusted is None or op.takes_context or tolerance.get("backends") == math.inf:
            unjudged -= _judge(each, calls, tolerance.get("gradients"))
            trusted = None if unjudged else each
        else:
            _compare(each, trusted, calls, tolerance)
    if unjudged:
        names = " and ".join(sorted(unjudged))
        raise SkipTest(f"no call let finite differences judge the formula for {names}")


def random_grads(
    op: Op[Any],
    entries: Sequence[Any],
    rng: np.random.Generator,
    positive: bool = False,
) -> list[Any]:
    """One for each differentiable result of `Implementation.forward`, and else None."""

    def draw(y: Array | None) -> Array | None:
        if y is None or not is_inexact(y):
            return None
        values = _random(rng, y)
        return np.asarray(abs(values) if positive else values).astype(y.dtype)

    signature, differentiable = op.signature, gradient_of(op).outputs
    args = [*signature.outputs, *(arg for arg in signature.inputs if arg.mutable)]
    return [
        each_array(draw if arg.name in differentiable else lambda _: None, entry)
        for arg, entry in zip(args, entries, strict=False)
    ]


def _judge(
    implementation: Implementation, calls: Sequence[DrawnCall], tolerance: float | None
) -> set[str]:
    """The inputs whose formulas finite differences could confirm."""
    rng, novelty = np.random.default_rng(0), Novelty(formula_traits)
    judged: set[str] = set()
    for call in calls:
        wide = widened(call) or call
        if call.is_long:
            if _is_worth_judging(implementation, call):
                _check_near(implementation, [wide, call], rng, tolerance)
        elif sum(array.size for array in call.arrays) <= _MAX_ELEMENTS:
            if call.purpose is Purpose.SMALL:
                _Point(implementation, call, rng).claims()  # which must not raise
            if not novelty.is_new(wide):
                continue
            if found := _check_near(implementation, [wide, call], rng, tolerance):
                judged |= found
                novelty.take(wide)
    return judged


def _is_worth_judging(implementation: Implementation, call: DrawnCall) -> bool:
    """One long call for each size. Only a kernel that a formula calls has blocks."""
    op, (*_, shorter, _) = implementation.op, LONG_SIZES
    if not any(map(functions_in, op.signature.formulas.values())):
        return False
    if implementation.runner is not None and not op.random:  # it may be interpreted
        return shorter - 32 <= call.longest_axis < 2 * shorter - 32
    is_repeat = call.longest_axis == shorter or call.purpose is Purpose.LONG_SUM
    return call.longest_axis > 1000 and not is_repeat


def _compare(
    implementation: Implementation,
    trusted: Implementation,
    calls: Sequence[DrawnCall],
    tolerance: Mapping[str, float],
) -> None:
    """The longest calls are left to the tests of the ops that the formulas call."""
    novelty = Novelty(lambda call: (*formula_traits(call), *option_traits(call)))
    for call in calls:
        if call.longest_axis > LONG_SIZES[1] or not implementation.serves(call):
            continue
        if call.purpose is Purpose.SMALL and not novelty.take(call):
            continue
        with suppress(Refused):
            got = _gradients(implementation, call)
            usual = usual_tolerance(epsilon_of([*call.arrays, *got.values()]))
            stated = (tolerance[k] for k in ("gradients", "backends") if k in tolerance)
            allowed = max([usual, *stated])
            fault = _fault(got, trusted, call, allowed, usual / 2)
            wide = widened(call) if fault else None
            if fault and (not wide or _fault(got, trusted, wide, allowed, usual / 2)):
                cause = f"{fault} as with {trusted.title}"
                raise _failure(implementation, call, cause)


def _fault(
    got: Results, trusted: Implementation, call: DrawnCall, allowed: float, step: float
) -> str | None:
    run = partial(_gradients, trusted)
    expected = run(call)
    if not all(g is None or np.isfinite(g).all() for g in expected.values()):
        raise Refused  # the op has no derivative here
    near = partial(neighbouring_results, run, call, step)
    return disagreement(got, expected, call.arrays, allowed, near, call.is_long)


def _gradients(implementation: Implementation, call: DrawnCall) -> Results:
    """For the same gradients of the outputs each time."""
    point = _Point(implementation, call, np.random.default_rng(0))
    if not (claims := point.claims()):
        raise Refused
    return {f"the gradient of {i.label}": _claim_for(i, claims) for i in point.items}


def _check_near(
    implementation: Implementation,
    calls: Sequence[DrawnCall],
    rng: np.random.Generator,
    tolerance: float | None,
) -> set[str]:
    """The inputs that could be judged, near the first of the calls that allows any.

    A call's own values often lie on a kink or a tie, or are zeros and ones, at which
    wrong formulas come out right. So this looks at a random point close by.
    """
    with_formula = gradient_of(implementation.op).inputs

    def moved(move: Callable[..., Array], arg: Arg, array: Array) -> Array:
        if arg.name in with_formula and is_inexact(array):
            return np.asarray(move(rng, array), array.dtype)
        return array

    for call in calls:
        for move in (_jittered, _positive):
            point = _Point(implementation, call.with_arrays(partial(moved, move)), rng)
            if point.is_usable() and (judged := point.check(tolerance)):
                return judged
    return set()


class _Point:
    """A call, its results, and random gradients for those.

    The function that is differentiated is the inner product of the two.
    """

    def __init__(
        self, implementation: Implementation, call: DrawnCall, rng: np.random.Generator
    ) -> None:
        self._own, self._op, self._call = implementation, implementation.op, call
        self._rng = rng
        self.items = [
            item
            for item in call.signature.items(call.inputs)
            if item.arg.name in gradient_of(self._op).inputs and is_inexact(item.tensor)
        ]
        self._entries = self._run(call)
        self._grads = random_grads(self._op, self._entries, rng)
        self._weights = [g for g in _leaves(self._grads) if g is not None]
        self._values = self._differentiable(self._entries)

    def _run(self, call: DrawnCall) -> list[Any]:
        try:
            return self._own.forward(call)
        except Exception:  # a refusal, or a fault that the other tests report
            return []

    def _differentiable(self, entries: Sequence[Any]) -> list[Array]:
        pairs = zip(_leaves(entries), _leaves(self._grads), strict=False)
        return [y for y, grad in pairs if y is not None and grad is not None]

    def is_usable(self) -> bool:
        values = self._values
        arrays = [*values, *(item.tensor for item in self.items)]
        has_elements = any(item.tensor.size for item in self.items)
        if not values or not has_elements or any(a.itemsize < 4 for a in arrays):
            return False
        again = self._run(self._call) if self._op.stateful else self._entries
        repeats = all(map(np.array_equal, values, self._differentiable(again)))
        return repeats and all(np.isfinite(array).all() for array in arrays)

    def check(self, tolerance: float | None) -> set[str]:
        """The inputs whose formulas were confirmed."""
        if not (claims := self.claims()):
            return set()
        arrays = [*self._values, *(item.tensor for item in self.items)]
        is_double = all(np.finfo(array.dtype).bits >= 64 for array in arrays)
        precision = _DOUBLE if is_double else _SINGLE
        if tolerance is not None:
            precision = precision._replace(tolerance=tolerance)
        judged = set()
        for item in self.items:
            claim = _claim_for(item, claims)
            for where, direction in _directions(self._rng, item.tensor):
                if self._probe(item, where, direction, claim, precision):
                    judged.add(item.arg.name)
                    if where == _ALL_ELEMENTS:
                        break
                if self._call.is_long:  # a few single elements would tell little
                    break
        return judged

    def claims(self) -> dict[str, Any]:
        """What the formulas give, by input. Empty if they can't be computed here."""
        wanted = {item.arg.name for item in self.items}
        if not self._weights or not wanted:
            return {}
        try:
            return self._own.backward(self._call, wanted, self._entries, self._grads)
        except UnimplementedError:  # a function that a formula calls has no kernel
            return {}
        except Exception as error:
            cause = f"the gradient raised {error!r}"
            raise _failure(self._own, self._call, cause) from error

    def _probe(
        self,
        item: InputItem,
        where: str,
        direction: Array,
        gradient: Array,
        precision: _Precision,
    ) -> bool:
        """Whether the slope along one direction could be judged."""
        moves = direction != 0
        terms = (gradient[moves].conj() * direction[moves]).real
        claim, length = float(terms.sum()), _norm([direction])
        scale = _norm([terms]) if math.isfinite(claim) else 0
        # Where terms cancel, a right formula gives rounding errors in place of 0.
        allowance = precision.tolerance * scale + 16 * precision.epsilon * length
        products = [w * v for w, v in zip(self._weights, self._values, strict=True)]
        noise = 2 * precision.epsilon * _norm(products)
        rise = partial(self._rise, item, direction)
        verdict = judge(claim, rise, precision.steps, noise, allowance)
        if verdict is not None and not verdict.is_right:
            raise _failure(
                self._own,
                self._call,
                f"the gradient formula for {item.label} is wrong: along {where} it "
                f"gives the slope {claim / length:.6g}, but finite differences give "
                f"{verdict.measured / length:.6g}",
            )
        return verdict is not None

    def _rise(self, item: InputItem, direction: Array, step: float) -> float:
        moved = np.asarray(item.tensor + step * direction, item.tensor.dtype)
        call = self._call.with_arrays(lambda _, x: moved if x is item.tensor else x)
        values = self._differentiable(self._run(call))
        if [v.shape for v in values] != [v.shape for v in self._values]:
            return math.nan
        return sum(
            float(np.vdot(weight, after.astype(complex) - before).real)
            for weight, after, before in zip(
                self._weights, values, self._values, strict=True
            )
        )


def _claim_for(item: InputItem, claims: Mapping[str, Any]) -> Array:
    claim: Array = claims[item.arg.name]
    return claim if item.position is None else claim[item.position]


def _leaves(entries: Sequence[Any]) -> list[Any]:
    """As `flatten`, but an absent entry keeps its place."""
    return flatten([[None] if entry is None else entry for entry in entries])


def _failure(
    implementation: Implementation, call: DrawnCall, cause: str
) -> AssertionError:
    op, title = implementation.op, implementation.title
    text = program(op, call, implementation.setup, {})
    return AssertionError(f"{op.name}, with {title}: {cause}, at this call:\n\n{text}")


def _jittered(rng: np.random.Generator, array: Array) -> Array:
    """Each value keeps its sign and shrinks a little, so it stays in most ops' domain.

    A huge, tiny or infinite value is replaced, since no slope can be measured there.
    """
    is_plain = (np.abs(array) > 1e-3) & (np.abs(array) < 1e3)
    factors = 0.9 + 0.08 * _random(rng, array)
    return np.where(is_plain, array * factors, 5 * (1 - factors))


def _positive(rng: np.random.Generator, array: Array) -> Array:
    return np.asarray(0.55 + 0.35 * _random(rng, array))


def _directions(rng: np.random.Generator, array: Array) -> Iterator[tuple[str, Array]]:
    """First a direction that moves all elements, then single ones, which avoid kinks."""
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
