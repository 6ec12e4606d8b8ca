"""Compares an op's result with the value that its spec expects."""

from typing import Any

import numpy as np

from ..arrays import dtypes, tensors

_TOLERANCES = {"float16": 2e-3, "bfloat16": 1.6e-2, "float64": 1e-7, "complex128": 1e-7}
_USUAL_TOLERANCE = 1e-5


def assert_close(actual: Any, expected: Any, tolerance: float | None = None) -> None:
    """The dtypes and shapes are the same, floats are close, and all else is equal."""
    if actual is None or expected is None:
        assert actual is expected, f"got {actual!r}, expected {expected!r}"
        return
    if isinstance(actual, list):
        for item, wanted in zip(actual, expected, strict=True):
            assert_close(item, wanted, tolerance)
        return
    name = dtypes.name_of(actual.dtype)
    wanted = tensors.to_array(expected, name, "the expected value")
    assert actual.shape == wanted.shape, f"got shape {actual.shape}, not {wanted.shape}"
    kind = dtypes.kind_of(name)
    if kind not in ("float", "complex"):
        np.testing.assert_array_equal(actual, wanted)
        return
    if tolerance is None:
        tolerance = _TOLERANCES.get(name, _USUAL_TOLERANCE)
    wide = wanted.astype(kind)
    # Scaled down with the values, or a result of all zeros would match small ones.
    scale = min(1.0, np.abs(wide[np.isfinite(wide)]).max(initial=0) or 1.0)
    np.testing.assert_allclose(actual.astype(kind), wide, tolerance, tolerance * scale)
