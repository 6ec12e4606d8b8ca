"""Evaluates an op's gradient formulas on tensors."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..calls.op import Op
from ..dialect import Dialect
from ..gradients import backward
from ..shapes import TensorInfo
from .arrays import TORCH_DTYPES, to_tensor
from .checking import TensorType, describe_call
from .packages import torch_function
from .symbols import SYMBOLIC_SIZES


def gradients(
    op: Op[Any],
    wanted: Collection[str],
    inputs: list[Any],
    attr_values: Sequence[Any],
    outputs: Sequence[Any],
    grads: Sequence[Any],
    device: torch.device,
) -> dict[str, Any]:
    """As `gradients.backward`, but inputs may be literals, and attrs are as passed."""
    infos, attrs = describe_call(op.signature, inputs, attr_values)
    inputs = _replaced(infos, TensorType, lambda info: info.tensor)
    arrays = _TorchArrays(op.dialect, device)
    return backward(op, arrays, wanted, inputs, attrs, outputs, grads)


class _TorchArrays:
    """Meets the protocol `gradients.Arrays`."""

    sizes = SYMBOLIC_SIZES

    def __init__(self, dialect: Dialect, device: torch.device) -> None:
        self._dialect = dialect
        self._device = device

    def function(self, name: str) -> Callable[..., Any]:
        on_numpy = self._dialect._function_called(name)
        return partial(self._call, torch_function(on_numpy))

    def _call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        given = _replaced([[*args], [*kwargs.values()]], np.ndarray, self._literal)
        return function(*given[0], **dict(zip(kwargs, given[1], strict=True)))

    def _literal(self, array: Any) -> Any:
        """Integers stay numbers, which a fake kernel can read."""
        if array.dtype.kind in "iuO" and array.size:
            return array.tolist()
        return to_tensor(array.copy()).to(self._device)

    def describe(self, tensor: Tensor) -> TensorInfo:
        return TensorType(tensor)

    def conj(self, tensor: Tensor) -> Tensor:
        return tensor.conj()

    def cast(self, tensor: Any, dtype: str) -> Tensor:
        wanted = TORCH_DTYPES[dtype]
        if isinstance(tensor, np.ndarray):
            return torch.tensor(tensor.tolist(), dtype=wanted, device=self._device)
        is_narrowed = tensor.is_complex() and not wanted.is_complex
        cast: Tensor = (tensor.real if is_narrowed else tensor).to(wanted)
        return cast

    def sum_to(self, tensor: Tensor, shape: tuple[Any, ...]) -> Tensor:
        return tensor.sum_to_size(shape)

    def zeros(self, shape: tuple[Any, ...], dtype: str) -> Tensor:
        return torch.zeros(shape, dtype=TORCH_DTYPES[dtype], device=self._device)


def _replaced(entry: Any, kind: type, replace: Callable[[Any], Any]) -> Any:
    if type(entry) is list:
        return [_replaced(item, kind, replace) for item in entry]
    return replace(entry) if isinstance(entry, kind) else entry
