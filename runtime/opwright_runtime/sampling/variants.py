"""Variants of a drawn call, which must give the same result or nearly the same."""

from collections.abc import Container, Iterator
from typing import Any

import numpy as np

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..model.arg import Arg
from .calls import DrawnCall
from .elements import is_inexact
from .layouts import LAYOUTS, READ_ONLY, STRIDES, Layouts

_RANDOM_NEIGHBOURS = 16
_WIDEST = {"float": ("float64", "float32"), "complex": ("complex128",)}


def layouts_for(call: DrawnCall, turn: int, is_for_tensors: bool) -> Iterator[Layouts]:
    """Each layout for all inputs at once, then for the one input whose turn it is."""
    items = list(call.signature.items(call.inputs))
    for at, layout in enumerate(STRIDES if is_for_tensors else LAYOUTS):
        labels = [
            item.label
            for item in items
            if item.tensor.ndim >= layout.least_rank
            and not (item.arg.mutable and layout is READ_ONLY)
        ]
        if labels:
            yield dict.fromkeys(labels, layout)
        if len(labels) > 1:
            yield {labels[(turn + at) % len(labels)]: layout}


def laid_out(call: DrawnCall, layouts: Layouts) -> DrawnCall:
    labels = (item.label for item in call.signature.items(call.inputs))

    def lay_out(_: Arg, array: Array) -> Array:
        layout = layouts.get(next(labels))
        return array.copy() if layout is None else layout.apply(array.copy())

    return call.with_arrays(lay_out)


def widened(call: DrawnCall) -> DrawnCall | None:
    """The same values in the widest floats that the op takes; None if they are."""

    def widen(arg: Arg, array: Array) -> Array:
        attr = call.signature.attrs.get(arg.dtype)
        if attr is None or not is_inexact(array):
            return array
        handled = attr.kernel_dtypes or attr.choices
        if array.dtype == np.float64:
            return array
        for name in _WIDEST[dtypes.kind_of(dtypes.name_of(array.dtype))]:
            if handled is None or name in handled:
                return array.astype(name)
        return array

    wide = call.with_arrays(widen)
    pairs = zip(call.arrays, wide.arrays, strict=True)
    if all(old.dtype == new.dtype for old, new in pairs):
        return None
    # An input decides such a dtype, and an example may have named it as well.
    decided = {item.arg.dtype for item in call.signature.items(call.inputs)}
    attrs = {k: None if k in decided else value for k, value in call.attrs.items()}
    return wide._replace(attrs=attrs)


def neighbours(call: DrawnCall, step: float) -> Iterator[DrawnCall]:
    """The call with its floats off by about `step`, relative to their size."""
    rng = np.random.RandomState(0)
    inexact = [array for array in call.arrays if is_inexact(array)]

    def scaled(chosen: Array, by: float) -> DrawnCall:
        return call.with_arrays(lambda arg, x: _moved(arg, x, by * (x is chosen)))

    yield from (scaled(array, by) for array in inexact[:4] for by in (step, -step))
    for _ in range(_RANDOM_NEIGHBOURS if inexact else 0):
        yield call.with_arrays(
            lambda arg, x: _moved(arg, x, step * rng.choice([-1, 1], x.shape))
        )
    for attr in call.signature.passed:
        if attr.choices is None and type(value := call.attrs[attr.name]) is float:
            for moved in (value * (1 + step), value * (1 - step)):
                if not attr.bounds.broken_by(moved):
                    yield call._replace(attrs={**call.attrs, attr.name: moved})


def _moved(arg: Arg, array: Array, steps: Any) -> Array:
    if not is_inexact(array) or not array.size:
        return array
    wide = array.astype(complex if array.dtype.kind == "c" else float)
    moved = wide * (1 + steps)
    if arg.values is not None:
        moved = np.clip(moved, wide.min(), wide.max())
    return np.asarray(moved).astype(array.dtype)


def masked(call: DrawnCall, spared: Container[str]) -> Iterator[DrawnCall]:
    """For each matrix of floats, the call with its last element at minus infinity."""
    for arg, position, chosen in call.signature.items(call.inputs):
        is_free = arg.values is None and arg.name not in spared and position is None
        is_matrix = chosen.ndim > 1 and min(chosen.shape) > 1
        if is_matrix and chosen.dtype.kind == "f" and is_free:
            changed = chosen.copy()
            changed.flat[-1] = -np.inf
            inputs = [changed if x is chosen else x for x in call.inputs]
            yield call._replace(inputs=inputs)


def with_other_values(call: DrawnCall) -> DrawnCall:
    """The same dtypes and shapes, with each float input's values in reverse."""
    return call.with_arrays(
        lambda _, x: np.array(np.flip(x), order="C") if is_inexact(x) else x.copy()
    )
