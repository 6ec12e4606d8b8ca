"""Turns tensors into arrays and back, and makes results the caller's own."""

import ctypes
import sys
from collections.abc import Sequence
from sys import getrefcount
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..calls.ownership import ONLY_AN_ITEM
from . import private

TORCH_DTYPES: dict[str, torch.dtype] = {
    name: getattr(torch, name) for name in dtypes.IN_TORCH
}
_NAMES = {dtype: name for name, dtype in TORCH_DTYPES.items()}
_NUMPY_DTYPES: dict[torch.dtype, np.dtype[Any]] = (
    {}
)  # filled as met, as ml_dtypes is slow
_ALIGNMENT = 16  # compiled code asserts this of every result
PLAIN_TENSORS = (Tensor, torch.nn.Parameter)


def dtype_name(dtype: torch.dtype) -> str:
    return _NAMES.get(dtype) or str(dtype).removeprefix("torch.")


class _Memory(ctypes.Array[ctypes.c_char]):
    """A buffer from an address on. numpy reads only as far as an array's strides reach."""

    __slots__ = ("tensor",)
    _type_, _length_ = ctypes.c_char, sys.maxsize


def to_array(tensor: Tensor) -> Array:
    """An array on the same memory. Raises TypeError for a tensor that numpy can't read.

    `Tensor.numpy()` would make the storage unresizable, and FSDP frees it by resizing.
    """
    dtype = _NUMPY_DTYPES.get(tensor.dtype)
    if dtype is None and tensor.dtype in _NAMES:
        dtype = _NUMPY_DTYPES[tensor.dtype] = dtypes.to_numpy(_NAMES[tensor.dtype])
    try:
        address = tensor.data_ptr()
    except RuntimeError as error:  # as for a sparse tensor
        raise TypeError(str(error)) from None
    if dtype is None or not tensor.is_cpu or not (address or tensor.numel() == 0):
        raise TypeError(f"numpy can't read this {tensor.type()}")
    if not address:
        return np.empty(tensor.shape, dtype)
    memory: Any = _Memory.from_address(address)
    memory.tensor = tensor  # the array keeps its buffer alive, and so the tensor
    if tensor.is_contiguous():
        return np.ndarray(tensor.shape, dtype, memory)
    strides = [step * dtype.itemsize for step in tensor.stride()]
    return np.ndarray(tensor.shape, dtype, memory, 0, strides)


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
    if like is None and array.dtype.isbuiltin == 1:
        return torch.from_numpy(array)
    tensor = on_same_memory(array)
    return tensor if like is None else _laid_out(tensor, like, True)


def on_same_memory(array: Array) -> Tensor:
    if array.dtype.isbuiltin == 1:
        return torch.from_numpy(array)
    name = dtypes.name_of(array.dtype)
    if name not in dtypes.NARROW:
        return torch.from_numpy(array)
    # Neither library knows the other's narrow dtypes, so these cross as integers.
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
        is_unshared = getrefcount(tensors[at]) == ONLY_AN_ITEM
        tensor = tensors[at]
        if tensor is None or tensor.layout is not torch.strided:
            continue
        is_own = is_unshared and private.is_sole_owner(tensor)
        if not is_own or tensor.requires_grad:
            # This drops a view's base. What is still kept then shows in the storage.
            tensors[at] = tensor = tensor.detach()
            is_own = private.is_sole_owner(tensor)
        if tensor.storage_offset() or tensor.is_conj() or tensor.is_neg():
            is_own = False
        if likes is not None and (like := likes[at]) is not None:
            tensors[at] = _laid_out(tensor, like, is_own)
        elif not (is_own and tensor.is_contiguous()):
            tensors[at] = tensor.clone(memory_format=torch.contiguous_format)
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
