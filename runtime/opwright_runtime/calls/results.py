"""Holds a kernel's results to the spec, and makes them safe to hand to a caller."""

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import dtypes
from ..dtypes import Array
from ..errors import InternalError, InvalidArgumentError
from ..inference import Inference
from ..shapes import MAX_RANK, TensorInfo
from ..signature import Signature


def require_possible(outputs: Sequence[TensorInfo]) -> None:
    """Refuses an output that no numpy array could be, however much memory there is."""
    for output in outputs:
        if not output.shape or output.dtype is None:
            continue
        if len(output.shape) > MAX_RANK:
            raise InvalidArgumentError(
                f"the result must have rank {MAX_RANK} or less, got {output.rank}"
            )
        # numpy holds even an empty array's other sizes to this limit.
        count = math.prod(filter(None, output.shape))
        if count * dtypes.to_numpy(output.dtype).itemsize > sys.maxsize:
            raise InvalidArgumentError(f"the result, {output}, is too large to exist")


def flatten_result(signature: Signature, types: Inference, result: Any) -> list[Any]:
    """One array per output tensor (None for an absent one), each of the right dtype."""
    declared = signature.outputs
    if len(declared) == 1:
        result = (result,)
    elif result is None and not declared:
        return []
    elif not isinstance(result, tuple | list) or len(result) != len(declared):
        wanted = f"a tuple of {len(declared)} outputs" if declared else "nothing"
        raise InternalError(f"the kernel must return {wanted}, got {_describe(result)}")
    arrays: list[Any] = []
    for arg, count, entry in zip(declared, types.counts, result, strict=True):
        if entry is None and arg.optional:
            arrays.extend([None] * (1 if count is None else count))
            continue
        if count is None:
            entry = (entry,)
        elif not isinstance(entry, tuple | list) or len(entry) != count:
            raise InternalError(
                f"the kernel must return a list of {count} for {arg.param}, "
                f"got {_describe(entry)}"
            )
        for value in entry:
            arrays.append(_to_array(value, types.outputs[len(arrays)].dtype, arg.param))
    return arrays


def _to_array(value: object, dtype: str | None, label: str) -> Array:
    if value is None:
        raise InternalError(f"the kernel returned None for {label}")
    # Indexing a string tensor down to one element gives bare bytes.
    array = np.asarray(value, object if isinstance(value, bytes) else None)
    if dtype is not None and array.dtype != dtypes.to_numpy(dtype):
        raise InternalError(
            f"the kernel must return {dtype} for {label}, "
            f"got {dtypes.name_of(array.dtype)}"
        )
    return array


def _describe(value: object) -> str:
    if isinstance(value, tuple | list):
        return f"a {type(value).__name__} of {len(value)}"
    return "None" if value is None else type(value).__name__


def detach(arrays: Sequence[Any], inputs: Sequence[Array]) -> list[Any]:
    """`arrays`, with a copy for each that is read-only or shares memory with another."""
    owners = {id(_owner(array)) for array in inputs}
    detached = []
    for array in arrays:
        if array is not None:
            owner = _owner(array)
            shared = id(owner) in owners or not isinstance(owner, np.ndarray)
            if shared or not array.flags.writeable or 0 in array.strides:
                array = array.copy()
            else:
                owners.add(id(owner))
        detached.append(array)
    return detached


def _owner(array: Array) -> object:
    owner: object = array
    while isinstance(owner, np.ndarray) and owner.base is not None:
        owner = owner.base
    return owner
