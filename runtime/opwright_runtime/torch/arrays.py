"""Turns tensors into arrays and back, on the same memory."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ..arrays import dtypes
from ..arrays.dtypes import Array

TORCH_DTYPES: dict[str, torch.dtype] = {
    name: getattr(torch, name) for name in dtypes.IN_TORCH
}
# Neither library knows the other's narrow dtypes, so these cross as integers.
_NARROW = {TORCH_DTYPES[n]: n for n in dtypes.IN_TORCH if n in dtypes.NARROW}
_INTEGERS = {1: "int8", 2: "int16"}
_ALIGNMENT = 16  # compiled code asserts this of every result


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def to_array(tensor: Tensor) -> Array:
    if tensor.requires_grad and torch.is_grad_enabled():
        tensor = tensor.detach()
    if tensor.dtype not in _NARROW:
        return tensor.numpy()
    bits = tensor.view(TORCH_DTYPES[_INTEGERS[tensor.itemsize]])
    return bits.numpy().view(dtypes.to_numpy(_NARROW[tensor.dtype]))


def to_tensor(array: Array) -> Tensor:
    """A contiguous tensor, as fake kernels promise. A copy only if the array isn't."""
    if not array.flags.c_contiguous or (array.base is not None and _is_odd(array)):
        array = array.copy()
    if array.dtype.isbuiltin == 1:
        return torch.from_numpy(array)
    name = dtypes.name_of(array.dtype)
    if name not in dtypes.NARROW:
        return torch.from_numpy(array)
    bits = torch.from_numpy(array.view(_INTEGERS[array.itemsize]))
    return bits.view(TORCH_DTYPES[name])


def _is_odd(view: Array) -> bool:
    """An axis of size 1 may run backwards even in a contiguous array."""
    return min(view.strides, default=0) < 0 or view.ctypes.data % _ALIGNMENT != 0


def to_arrays(entries: Sequence[Any]) -> list[Any]:
    """Inputs, with an array for each tensor among them."""
    arrays: list[Any] = []
    for entry in entries:
        if isinstance(entry, Tensor):
            arrays.append(to_array(entry))
        else:
            arrays.append(to_arrays(entry) if type(entry) is list else entry)
    return arrays


def to_tensors(result: Any) -> Any:
    """What a call gives, with a tensor for each array in it."""
    if type(result) is list:
        return [*map(to_tensors, result)]
    if isinstance(result, tuple):
        return (*map(to_tensors, result),)
    return None if result is None else to_tensor(result)
