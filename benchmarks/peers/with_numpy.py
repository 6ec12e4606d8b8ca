"""Floors, not peers: an unchecked add, and a copy of batch norm's input."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import workloads


def add() -> Callable[[], object]:
    x = np.ones(16, np.float32)
    return lambda: np.add(x, x)


def batch_norm(
    shape: Any, training: bool, layout: str, dtype: str
) -> Callable[[], object]:
    return workloads.batch_norm_inputs(shape, layout, dtype).x.copy
