"""What the numpy kernels share."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def widen(x: Array) -> Array:
    """16-bit floats are computed in float32, and rounded once at the end."""
    return x.astype(np.float32) if x.dtype.itemsize < 4 else x
