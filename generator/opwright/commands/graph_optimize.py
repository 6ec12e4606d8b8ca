"""The report and the check of `opwright graph optimize`."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import opwright_models
from opwright_models.boundary import placeholders
from opwright_models.optimizing import optimize_with_reports
from opwright_runtime import Graph, Output, Session, dtypes, fresh_state
from opwright_runtime.dtypes import Array

from ..diagnostics import UserError
from .graph_arrays import read_feeds
from .graph_files import find_outputs, find_tensor, print_table

_TOLERANCE = 1e-4
_NARROW_TOLERANCES = {"float16": 1e-2, "bfloat16": 5e-2}
_UNKNOWN_SIZE = 64
_MAX_DRAWN_VALUES = 10**8


def optimize_graph(
    graph: Graph,
    file: Path,
    out: Path,
    input_names: Sequence[str],
    output_names: Sequence[str],
    feed_options: Sequence[str] | None,
) -> None:
    """`feed_options` is None unless the result is to be verified."""
    outputs = find_outputs(graph, output_names, file)
    given = read_feeds(graph, feed_options or [], file, out)
    inputs = [*(find_tensor(graph, name, file) for name in input_names), *given]
    small, reports = optimize_with_reports(graph, inputs, outputs)
    print_table("Passes", ((r[0], f"{r[1]:,}", "->", f"{r[2]:,}") for r in reports))
    print(f"Nodes: {len(graph):,} -> {len(small):,}")
    if feed_options is not None:
        feeds = {output.name: array for output, array in given.items()}
        needed = [graph.output(output.name) for output in placeholders(small)]
        rng = np.random.default_rng(0)
        for output in (*inputs, *needed):
            if output.name not in feeds:
                feeds[output.name] = _draw(output, rng, file)
        _verify(graph, small, [output.name for output in outputs], feeds, file)
    opwright_models.save(small, out)
    print(f"Wrote {out}")


def _draw(output: Output, rng: np.random.Generator, file: Path) -> Array:
    """Floats from 0 to 1, or zeros and ones, with a batch of one where it is open."""
    dtype, shape = output.dtype, output.shape
    kind = dtypes.kind_of(dtype or "")
    sizes = [
        (_UNKNOWN_SIZE if axis else 1) if size is None else size
        for axis, size in enumerate(shape or ())
    ]
    is_drawable = kind not in ("string", "opaque") and shape is not None
    if dtype is None or not is_drawable or math.prod(sizes) > _MAX_DRAWN_VALUES:
        raise UserError.at(
            file,
            "graph-feed",
            f"can't make up a {output.node.graph.infer(output)} value to verify with; "
            f"give --feed {output.name}=FILE.npy",
        )
    values = (
        rng.integers(2, size=sizes) if kind in ("bool", "int") else rng.random(sizes)
    )
    return np.asarray(values).astype(dtypes.to_numpy(dtype))


def _verify(
    graph: Graph, small: Graph, names: list[str], feeds: dict[str, Array], file: Path
) -> None:
    runs = []
    for each in (graph, small):
        with fresh_state(), Session(each) as session:
            runs.append(session.run(names, feeds))
    rows, failures = [], []
    for name, before, after in zip(names, *runs, strict=True):
        if before is None:
            continue
        difference, scale = _compare(before, after)
        extent = f"in values up to {scale:.3g}" if scale else ""
        rows.append((name, f"{difference:.3g}", extent))
        tolerance = _NARROW_TOLERANCES.get(dtypes.name_of(before.dtype), _TOLERANCE)
        if not difference <= tolerance * scale:
            failures.append(f"{name!r} differs by {difference:.3g}")
    print_table("Largest difference", rows)
    if failures:
        message = f"{', '.join(failures)}, so nothing was saved"
        raise UserError.at(file, "graph-verify", message)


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
