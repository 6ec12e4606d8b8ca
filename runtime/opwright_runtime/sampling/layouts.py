"""Ways in which the same values can lie in memory."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..arrays.dtypes import Array


class Layout(NamedTuple):
    name: str
    least_rank: int
    apply: Callable[[Array], Array]
    source: str
    """The same in Python, for the array `{x}` whose last axis has size `{n}`."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _layout_at, (LAYOUTS.index(self),)


Layouts: TypeAlias = Mapping[str, Layout]
"""By the label of an input. The others are contiguous."""


def _layout_at(index: int) -> Layout:
    return LAYOUTS[index]


READ_ONLY = Layout(
    "read-only",
    0,
    lambda x: np.broadcast_to(x, x.shape),
    "np.broadcast_to({x}, {x}.shape)",
)
# Tensors can have these too. A kernel that ignores them stays inside their memory.
STRIDES = (
    Layout(
        "strided",
        1,
        lambda x: np.repeat(x, 2, -1)[..., ::2],
        "np.repeat({x}, 2, -1)[..., ::2]",
    ),
    Layout("transposed", 2, np.asfortranarray, "np.asfortranarray({x})"),
    Layout("transposed", 3, lambda x: x.mT.copy().mT, "{x}.mT.copy().mT"),
    Layout(
        "sliced",
        2,
        lambda x: np.concatenate([x, x], -1)[..., : x.shape[-1]],
        "np.concatenate([{x}, {x}], -1)[..., :{n}]",
    ),
)
LAYOUTS = (
    *STRIDES,
    READ_ONLY,
    Layout(
        "reversed",
        1,
        lambda x: np.flip(np.flip(x).copy()),
        "np.flip(np.flip({x}).copy())",
    ),
)
