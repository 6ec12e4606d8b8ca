"""Holds an op's gradient formulas to finite differences of its kernel."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .. import dtypes
from ..calls.op import Op
from ..dtypes import Array
from ..errors import OpError, UnimplementedError
from ..gradients import backward, gradient_of
from ..gradients.formulas import has_gradients
from ..gradients.on_numpy import NumpyArrays
from ..signature import InputItem, flatten
from ..state import fresh_state
from .slopes import judge

_ELEMENTS_PROBED = 4


class _Precision(NamedTuple):
    epsilon: float
    steps: tuple[float, ...]
    """Relative to the values. No one is a round multiple of another."""
    tolerance: float


_DOUBLE = _Precision(2.3e-16, (1.1e-6, 1.3e-5, 1.7e-4, 1.9e-3), 1e-5)
_SINGLE = _Precision(1.2e-7, (1.3e-3, 3.7e-3, 1.1e-2, 2.9e-2), 2e-3)
_WIDEST = {"float": ("float64", "float32"), "complex": ("complex128", "complex64")}


def check_gradient(
    op: Op[Any],
    inputs: Sequence[Any],
    attrs: Mapping[str, Any],
    tolerance: float | None = None,
) -> set[str]:
    """Fails if a formula is wrong near this call. Gives the inputs that it could judge.

    The call's own values often lie on a kink or a tie, or are zeros and ones, at which
    wrong formulas come out right. So it looks at a random point close by.
    """
    rng = np.random.default_rng(0)
    with np.errstate(all="ignore"):
        for wide, wide_attrs in (_widened(op, inputs, attrs), (inputs, attrs)):
            for move in (_jittered, _positive):
                point = _Point(op, _moved(op, wide, partial(move, rng)), wide_attrs)
                if point.is_usable() and (judged := point.check(rng, tolerance)):
                    return judged
    return set()


class _Point:
    def __init__(
        self, op: Op[Any], inputs: Sequence[Any], attrs: Mapping[str, Any]
    ) -> None:
        self._op, self._inputs, self._attrs = op, inputs, attrs
        self._gradient = gradient = gradient_of(op)
        self._items = [
            item
            for item in op.signature.items(inputs)
            if item.arg.name in gradient.inputs and _is_inexact(item.tensor)
        ]
        self._outputs = self._run(inputs)
        self._values = self._differentiable(self._outputs)

    def _run(self, inputs: Sequence[Any]) -> list[Any]:
        """An entry for each output, or none if the op refuses."""
        op = self._op
        try:
            with fresh_state() if op.stateful else nullcontext():
                result = op.call(
                    inputs, [self._attrs[a.name] for a in op.signature.passed]
                )
        except OpError:
            return []
        return [*result] if len(op.signature.outputs) > 1 else [result]

    def _differentiable(self, outputs: Sequence[Any]) -> list[Array]:
        named = zip(self._op.signature.outputs, outputs, strict=False)
        entries = [entry for arg, entry in named if arg.name in self._gradient.outputs]
        return [a for a in flatten(entries) if a is not None and _is_inexact(a)]

    def is_usable(self) -> bool:
        values = self._values
        arrays = [*values, *(item.tensor for item in self._items)]
        has_elements = any(item.tensor.size for item in self._items)
        if not values or not has_elements or any(a.itemsize < 4 for a in arrays):
            return False
        again = self._run(self._inputs) if self._op.stateful else self._outputs
        repeats = all(map(np.array_equal, values, self._differentiable(again)))
        return repeats and all(np.isfinite(array).all() for array in arrays)

    def check(self, rng: np.random.Generator, tolerance: float | None) -> set[str]:
        """The loss is the inner product of the outputs and random gradients for them."""
        weights = [_random(rng, value).astype(value.dtype) for value in self._values]
        try:
            claims = self._claims(weights)
        except UnimplementedError:  # a function that the formula calls has no kernel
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
        return judged

    def _claims(self, weights: Sequence[Array]) -> dict[str, Any]:
        by_output = {id(v): w for v, w in zip(self._values, weights, strict=True)}
        grads = [_each(lambda a: by_output.get(id(a)), e) for e in self._outputs]
        wanted = {item.arg.name for item in self._items}
        arrays = NumpyArrays(self._op.dialect)
        return backward(
            self._op, arrays, wanted, self._inputs, self._attrs, self._outputs, grads
        )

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
        assert verdict is None or verdict.is_right, (
            f"the gradient formula for {item.label} is wrong: along {where} it gives "
            f"the slope {claim / length:.6g}, but finite differences give "
            f"{verdict.measured / length:.6g}\n{self._describe()}"
        )
        return verdict is not None

    def _rise(
        self, item: InputItem, direction: Array, weights: Sequence[Array], step: float
    ) -> float:
        moved = np.asarray(item.tensor + step * direction, item.tensor.dtype)
        inputs = [
            _each(lambda a: moved if a is item.tensor else a, e) for e in self._inputs
        ]
        values = self._differentiable(self._run(inputs))
        if [v.shape for v in values] != [v.shape for v in self._values]:
            return math.nan
        return sum(
            float(np.vdot(weight, after.astype(complex) - before).real)
            for weight, after, before in zip(weights, values, self._values, strict=True)
        )

    def _describe(self) -> str:
        signature = self._op.signature
        with np.printoptions(threshold=64):
            lines = [f"{i.label} = {i.tensor!r}" for i in signature.items(self._inputs)]
        lines += (f"{a.param} = {self._attrs[a.name]!r}" for a in signature.passed)
        return "\n".join(lines)


def _widened(
    op: Op[Any], inputs: Sequence[Any], attrs: Mapping[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """The call in the widest dtypes that the kernel takes."""
    signature, entries, attrs = op.signature, [], dict(attrs)
    for arg, entry in zip(signature.inputs, inputs, strict=True):
        attr = signature.attrs.get(arg.dtype)
        if attr is not None:
            entry = _each(partial(_widest, attr.kernel_dtypes or attr.choices), entry)
            if attr.passable and flatten([entry]):
                attrs[attr.name] = None
        entries.append(entry)
    return entries, attrs


def _widest(allowed: Sequence[str] | None, array: Array) -> Array:
    options = _WIDEST.get(dtypes.kind_of(dtypes.name_of(array.dtype)), ())
    fitting = [name for name in options if allowed is None or name in allowed]
    return array.astype(fitting[0]) if fitting else array


def _moved(
    op: Op[Any], inputs: Sequence[Any], move: Callable[[Array], Array]
) -> list[Any]:
    def moved(array: Array) -> Array:
        return np.asarray(move(array), array.dtype) if _is_inexact(array) else array

    return [
        _each(moved, entry) if arg.name in gradient_of(op).inputs else entry
        for arg, entry in zip(op.signature.inputs, inputs, strict=True)
    ]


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
        yield "a random direction", direction
    for at in rng.permutation(array.size)[:_ELEMENTS_PROBED]:
        index = np.unravel_index(at, array.shape)
        single = np.zeros_like(direction)
        single[index] = (
            direction[index] if np.iscomplexobj(array) else abs(direction[index])
        )
        yield f"element {[*map(int, index)]}", single


def _random(rng: np.random.Generator, like: Array) -> Array:
    """Of either sign, and from 0.25 to 1 in size, so that every element counts."""
    size = (2, *like.shape)
    real, imaginary = rng.uniform(0.25, 1, size) * rng.choice([-1, 1], size)
    return np.asarray(real + 1j * imaginary if np.iscomplexobj(like) else real)


def _norm(arrays: Sequence[Array]) -> float:
    return math.hypot(*(np.linalg.norm(a.astype(complex).ravel()) for a in arrays))


def _is_inexact(array: Array) -> bool:
    return has_gradients(dtypes.name_of(array.dtype))


def _each(function: Callable[[Array], Any], entry: Any) -> Any:
    if isinstance(entry, list):
        return [function(array) for array in entry]
    return None if entry is None else function(entry)
