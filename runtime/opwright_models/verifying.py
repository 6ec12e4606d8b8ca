"""Checks that an optimised graph computes what the original does."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from opwright_runtime import Graph, Output, Session, fresh_state
from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import InvalidArgumentError

from .boundary import placeholders

_TOLERANCE = 1e-4
_NARROW_TOLERANCES = {"float16": 1e-2, "bfloat16": 5e-2}
_UNKNOWN_SIZE = 64
_MAX_DRAWN_VALUES = 10**8


class MissingFeedError(InvalidArgumentError):
    """No random value will do for an input."""

    output: Output


class Difference(NamedTuple):
    """How far one output of the two graphs lies apart."""

    name: str
    largest: float
    scale: float
    """The largest finite magnitude in the original's result, or 0 if it isn't float."""
    is_tolerable: bool


def complete_feeds(
    original: Graph,
    optimized: Graph,
    inputs: Iterable[Output],
    given: Mapping[Output, Array],
) -> dict[str, Array]:
    """`given` by name, and seeded random values for all else that must be fed."""
    feeds = {output.name: array for output, array in given.items()}
    needed = [original.output(output.name) for output in placeholders(optimized)]
    rng = np.random.default_rng(0)
    for output in (*inputs, *needed):
        if output.name not in feeds:
            feeds[output.name] = _draw(output, rng)
    return feeds


def compare_graphs(
    original: Graph, optimized: Graph, names: Sequence[str], feeds: Mapping[str, Array]
) -> list[Difference]:
    """Runs both from a fresh state. A node without outputs is run, but not listed."""
    runs = []
    for graph in (original, optimized):
        with fresh_state(), Session(graph) as session:
            runs.append(session.run(names, feeds))
    differences = []
    for name, before, after in zip(names, *runs, strict=True):
        if before is not None:
            largest, scale = _compare(before, after)
            tolerance = _NARROW_TOLERANCES.get(dtypes.name_of(before.dtype), _TOLERANCE)
            is_tolerable = largest <= tolerance * scale
            differences.append(Difference(name, largest, scale, is_tolerable))
    return differences


def _draw(output: Output, rng: np.random.Generator) -> Array:
    """Floats from 0 to 1, or zeros and ones, with a batch of one where it is open."""
    dtype, shape = output.dtype, output.shape
    kind = dtypes.kind_of(dtype or "")
    sizes = [
        (_UNKNOWN_SIZE if axis else 1) if size is None else size
        for axis, size in enumerate(shape or ())
    ]
    is_drawable = kind not in ("string", "opaque") and shape is not None
    if dtype is None or not is_drawable or math.prod(sizes) > _MAX_DRAWN_VALUES:
        info = output.node.graph.infer(output)
        error = MissingFeedError(f"can't make up a {info} value to verify with")
        error.output = output
        raise error
    values = (
        rng.integers(2, size=sizes) if kind in ("bool", "int") else rng.random(sizes)
    )
    return np.asarray(values).astype(dtypes.to_numpy(dtype))


@np.errstate(all="ignore")
def _compare(before: Array, after: Array) -> tuple[float, float]:
    """The largest difference, and the largest finite magnitude of a float result."""
    if before.shape != after.shape or before.dtype != after.dtype:
        return math.inf, 0.0
    if dtypes.kind_of(dtypes.name_of(before.dtype)) not in ("float", "complex"):
        return (0.0 if np.array_equal(before, after) else math.inf), 0.0
    wide = np.complex128 if before.dtype.kind == "c" else np.float64
    old, new = before.astype(wide), after.astype(wide)
    same = (old == new) | (np.isnan(old) & np.isnan(new))
    difference = np.where(same, 0, np.abs(old - new)).max(initial=0)
    return float(difference), float(np.abs(old[np.isfinite(old)]).max(initial=0))
