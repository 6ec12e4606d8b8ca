"""Cuts a call in two along an `independent` axis, and joins the two results."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..arrays.dtypes import Array
from ..calls.op import Op
from ..model.independence import Axes, splits
from ..sampling.calls import DrawnCall
from ..sampling.elements import is_inexact
from ..shapes import describe
from .agreement import Results
from .implementations import Refused


class Cut(NamedTuple):
    parts: list[DrawnCall]
    where: str
    """The axis, in words."""
    outputs: Axes
    changed: Axes
    """The axis of each mutable input."""

    @np.errstate(all="ignore")
    def join(self, results: Sequence[Results]) -> Results:
        first, second = results
        joined: dict[str, Array | None] = {}
        axes = [*self.outputs, *self.changed]
        for at, (label, axis) in enumerate(zip(first, axes, strict=True)):
            a, b = first[label], second[label]
            if a is None or b is None:
                joined[label] = None
            elif axis is not None:
                joined[label] = np.concatenate([a, b], axis)
            elif at >= len(self.outputs) or (is_inexact(a) and not _is_finite(a, b)):
                raise Refused  # nothing says what the two parts add up to
            else:
                joined[label] = np.asarray(a + b)
        return joined


def cuts(op: Op[Any], call: DrawnCall) -> Iterator[Cut]:
    items = [*call.signature.items(call.inputs)]
    for split in splits(op, describe(call.inputs), call.attrs):
        pairs = [*zip(items, split.inputs, strict=True)]
        item, axis = next((item, at) for item, at in pairs if at is not None)
        if (size := item.tensor.shape[axis]) < 2:
            continue
        middle = max(size // 3, 1)  # parts of one size could hide a mean
        spans = (range(middle), range(middle, size))
        yield Cut(
            [_part(call, split.inputs, span) for span in spans],
            f"axis {axis} of {item.label}",
            split.outputs,
            [at for item, at in pairs if item.arg.mutable],
        )


def _part(call: DrawnCall, axes: Axes, span: range) -> DrawnCall:
    remaining = iter(axes)
    return call.with_arrays(
        lambda _, x: x if (axis := next(remaining)) is None else x.take(span, axis)
    )


def _is_finite(*arrays: Array) -> bool:
    return all(np.isfinite(array).all() for array in arrays)
