"""Converts between dtypes."""

import numpy as np

from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import UnimplementedError


def cast(x: Array, *, DstT: str, Truncate: bool) -> Array:
    source = dtypes.name_of(x.dtype)
    if source == DstT:
        return x
    if "string" in (source, DstT):
        raise UnimplementedError(f"there is no cast from {source} to {DstT}")
    target = dtypes.to_numpy(DstT)
    if Truncate and _truncates(source, DstT):
        x = _keep_mantissa_bits(x, dtypes.limits_of(target).nmant)
    if x.dtype.kind == "c" and target.kind != "c":
        x = x.real
    if _is_narrow_float(source) or _is_narrow_float(DstT):
        # TensorFlow rounds by way of float32, and ml_dtypes lacks some direct casts.
        x = x.astype(np.float32, copy=False)
    elif x.dtype.kind == "V":  # integers of fewer than 8 bits
        x = x.astype(np.int8)
    return x.astype(target, copy=False)


def _is_narrow_float(name: str) -> bool:
    return dtypes.kind_of(name) == "float" and name not in ("float32", "float64")


def _truncates(source: str, target: str) -> bool:
    if target == "bfloat16":  # from any other dtype, TensorFlow rounds regardless
        return source == "float32"
    return {dtypes.kind_of(source), dtypes.kind_of(target)} <= {"float", "complex"}


def _keep_mantissa_bits(x: Array, kept: int) -> Array:
    dropped = dtypes.limits_of(x.dtype).nmant - kept
    if dropped <= 0:
        return x
    parts = x.ravel().view(x.real.dtype)
    bits = parts.view(f"u{parts.itemsize}") >> dropped << dropped
    # A NaN whose payload lies in the dropped bits would turn into an infinity.
    truncated = np.where(np.isnan(parts), parts, bits.view(parts.dtype))
    return truncated.view(x.dtype).reshape(x.shape)
