"""Turns tensors into arrays and back, and makes results the caller's own."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..arrays import dtypes
from ..arrays.dtypes import Array
from . import private

TORCH_DTYPES: dict[str, torch.dtype] = {
    name: getattr(torch, name) for name in dtypes.IN_TORCH
}
_NAMES = {dtype: name for name, dtype in TORCH_DTYPES.items()}
# Neither library knows the other's narrow dtypes, so these cross as integers.
_NARROW = {TORCH_DTYPES[n]: n for n in dtypes.IN_TORCH if n in dtypes.NARROW}
_TYPE_CODES = {
    dtype: np.dtype(f"i{dtype.itemsize}" if dtype in _NARROW else name).str
    for name, dtype in TORCH_DTYPES.items()
}
_ALIGNMENT = 16  # compiled code asserts this of every result
PLAIN_TENSORS = (Tensor, torch.nn.Parameter)


def dtype_name(dtype: torch.dtype) -> str:
    return _NAMES.get(dtype) or str(dtype).removeprefix("torch.")


class _Memory:
    """Shows numpy a tensor's memory, and keeps the tensor alive."""

    __slots__ = ("__array_interface__", "tensor")
    __array_interface__: dict[str, Any]
    tensor: Tensor


def to_array(tensor: Tensor) -> Array:
    """An array on the same memory. Raises TypeError for a tensor that numpy can't read.

    `Tensor.numpy()` would make the storage unresizable, and FSDP frees it by resizing.
    """
    dtype = tensor.dtype
    code = _TYPE_CODES.get(dtype)
    if code is None or not tensor.is_cpu or tensor.layout is not torch.strided:
        raise TypeError(f"numpy can't read a {tensor.type()}")
    address = tensor.data_ptr()
    if not address:
        if tensor.numel():
            raise TypeError("the tensor has no memory of its own")
        return np.empty(tensor.shape, dtypes.to_numpy(_NAMES[dtype]))
    strides = None
    if not tensor.is_contiguous():
        strides = tuple(step * dtype.itemsize for step in tensor.stride())
    memory = _Memory()
    memory.tensor = tensor
    memory.__array_interface__ = {
        "data": (address, False),
        "shape": tensor.shape,
        "strides": strides,
        "typestr": code,
        "version": 3,
    }
    array = np.asarray(memory)
    return array.view(dtypes.to_numpy(_NARROW[dtype])) if dtype in _NARROW else array


def to_arrays(entries: Sequence[Any]) -> list[Any]:
    """Inputs, with an array for each tensor among them."""
    arrays: list[Any] = []
    for entry in entries:
        if isinstance(entry, Tensor):
            arrays.append(to_array(entry))
        else:
            arrays.append(to_arrays(entry) if type(entry) is list else entry)
    return arrays


def to_tensor(array: Array, like: Tensor | None = None) -> Tensor:
    """A contiguous tensor, or one laid out as `like`. A copy only if the array isn't."""
    is_laid_out = like is not None or array.flags.c_contiguous
    if not is_laid_out or (array.base is not None and _is_odd(array)):
        array = array.copy()
    tensor = on_same_memory(array)
    return tensor if like is None else _laid_out(tensor, like, True)


def on_same_memory(array: Array) -> Tensor:
    if array.dtype.isbuiltin == 1:
        return torch.from_numpy(array)
    name = dtypes.name_of(array.dtype)
    if name not in dtypes.NARROW:
        return torch.from_numpy(array)
    return torch.from_numpy(array.view(f"i{array.itemsize}")).view(TORCH_DTYPES[name])


def _is_odd(view: Array) -> bool:
    """An axis of size 1 may run backwards even in a contiguous array."""
    return min(view.strides, default=0) < 0 or view.ctypes.data % _ALIGNMENT != 0


def owned(tensors: list[Any], likes: Sequence[Tensor | None] | None) -> list[Any]:
    """Copies each result that something else may reach, or that has the wrong strides.

    The list must hold the caller's only references, and is changed in place. A result
    becomes contiguous, unless `likes` has a tensor for it to be laid out as.
    """
    for at in range(len(tensors)):
        if tensors[at] is None or tensors[at].layout is not torch.strided:
            continue
        # If the kernel kept its tensor, or that tensor's base, the storage now shows it.
        tensors[at] = tensor = tensors[at].detach()
        is_own = (
            private.is_sole_owner(tensor)
            and not tensor.storage_offset()
            and not (tensor.is_conj() or tensor.is_neg())
        )
        if likes is not None and (like := likes[at]) is not None:
            tensors[at] = _laid_out(tensor, like, is_own)
        elif not (is_own and tensor.is_contiguous()):
            tensors[at] = tensor.clone(memory_format=torch.contiguous_format)
        del tensor
    return tensors


def empty_result(
    shape: Sequence[Any], dtype: torch.dtype, device: Any, like: Tensor | None
) -> Tensor:
    """With the strides that an output has: those of `empty_like`, if it has a `layout`."""
    if like is None or like.dim() != len(shape):
        return torch.empty(shape, dtype=dtype, device=device)
    if like.shape == tuple(shape):
        return torch.empty_like(like, dtype=dtype, device=device)
    order = torch.empty_like(like, device="meta").dim_order()
    return torch.empty_permuted(shape, order, dtype=dtype, device=device)


def _laid_out(tensor: Tensor, like: Tensor, is_own: bool) -> Tensor:
    target = empty_result(tensor.shape, tensor.dtype, tensor.device, like)
    axes = zip(tensor.shape, tensor.stride(), target.stride(), strict=True)
    if is_own and all(size == 1 or step == wanted for size, step, wanted in axes):
        return tensor.as_strided_(target.shape, target.stride())
    return target.copy_(tensor)
