"""The ops that fail a run when its values are wrong."""

import numpy as np

from opwright_runtime import KernelContext
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import InvalidArgumentError


def assert_(
    context: KernelContext, condition: Array, data: list[Array], *, summarize: int
) -> None:
    if not condition:
        shown = " ".join(_summary(tensor, summarize) for tensor in data)
        raise InvalidArgumentError(f"assertion failed: {shown}")


def _summary(tensor: Array, limit: int) -> str:
    count = tensor.size if limit < 0 else limit
    items = [
        item.decode(errors="replace") if isinstance(item, bytes) else str(item)
        for item in tensor.flat[:count]
    ]
    return f"[{' '.join(items)}{'...' if count < tensor.size else ''}]"


def check_numerics(context: KernelContext, tensor: Array, *, message: str) -> Array:
    if not np.isfinite(tensor).all():
        tests = {"NaN": np.isnan, "an infinity": np.isinf}
        found = " and ".join(name for name, test in tests.items() if test(tensor).any())
        raise InvalidArgumentError(f"{message}: the tensor holds {found}")
    return tensor
