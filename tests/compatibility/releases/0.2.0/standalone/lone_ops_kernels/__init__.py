"""The kernels of lone_ops. Their arguments have passed the specs' checks."""

from typing import Any

from numpy.typing import NDArray


def scale_shift(x: NDArray[Any], scale: NDArray[Any], *, shift: float) -> NDArray[Any]:
    y: NDArray[Any] = x * scale + shift
    return y
