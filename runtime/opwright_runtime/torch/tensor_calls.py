"""Checked calls for the back ends that take tensors as they are."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..arrays import dtypes
from ..attr_types import value_key
from ..calls import results
from ..calls.backends import REFERENCE, Backend, in_order, preferred_backend
from ..calls.cache import MAX_ENTRIES
from ..calls.input_checks import check_bounds
from ..calls.op import Op
from ..calls.state import ContextFinder
from ..errors import InternalError
from ..model.attr import Attr
from ..model.signature import OPEN, flatten
from ..shapes import TensorInfo
from .arrays import TORCH_DTYPES, dtype_name, to_array
from .checking import check, device_of, has_data, to_literal_tensor

_PLAIN_TENSORS = (Tensor, torch.nn.Parameter)
_COMPARISONS = {
    "minimum": torch.ge,
    "exclusive_minimum": torch.gt,
    "maximum": torch.le,
    "exclusive_maximum": torch.lt,
}


class TensorCall:
    """What `CheckedCall` is to arrays. It keeps none of its tensors."""

    def __init__(
        self, op: Op[Any], inputs: Sequence[Any], attr_values: Sequence[Any]
    ) -> None:
        self._op = op
        self.device = device_of(inputs)
        infos, self.types = check(op, inputs, attr_values)
        rules = self.types.rules
        self._bounds = rules.value_bounds()
        self._verdicts = {
            backend: rules.admits(backend.when)
            for backend in op.backends
            if serves(backend, self.device)
        }
        self.read_values = any(
            info.value_was_read and hasattr(info, "tensor") for info in flatten(infos)
        )
        self._literals = [_without_tensors(info) for info in infos]
        rules.forget_arrays()
        self._good_result: Hashable = object()

    def backend(self) -> Backend | None:
        """The one that takes this call, unless numpy does, or only its data can tell."""
        preferred = preferred_backend()
        is_plain = preferred == REFERENCE and self.device.type == "cpu"
        if is_plain and not self._op.kernel_refusal(self.types):
            return None
        for backend in in_order(self._verdicts, preferred):
            if (fits := self._verdicts[backend]) is not False:
                return backend if fits and not backend.takes_numpy else None
        return None

    @cached_property
    def attrs(self) -> dict[str, Any]:
        """By spec name, with PyTorch's dtypes."""
        stored = {**self.types.attrs, **self.types.rules.axes}
        attrs = self._op.signature.attrs
        return {name: _for_torch(attrs[name], stored[name]) for name in attrs}

    @cached_property
    def contexts(self) -> ContextFinder:
        stored = [self.types.attrs[attr.name] for attr in self._op.signature.passed]
        return ContextFinder((self._op, value_key(stored)))

    def tensors(self, inputs: Sequence[Any]) -> list[Any]:
        """The inputs with a tensor for each literal, once their values have passed."""
        tensors = [*map(self._tensor, inputs, self._literals)]
        if self._bounds:
            self._check_values(tensors)
        return tensors

    def _tensor(self, entry: Any, literal: Any) -> Any:
        if type(literal) is list:
            return [*map(self._tensor, entry, literal)]
        return entry if literal is None else to_literal_tensor(literal, self.device)

    def _check_values(self, tensors: Sequence[Any]) -> None:
        for item in self._op.signature.items(tensors):
            bounds, tensor = self._bounds.get(item.arg.name), item.tensor.detach()
            if bounds is None or tensor.is_meta:
                continue
            if not has_data(tensor):  # the compiled code checks it
                message = (
                    f"{self._op.name}: an element of {item.label} is out of bounds"
                )
                for key, bound in bounds.given():
                    torch._assert_async(_COMPARISONS[key](tensor, bound).all(), message)
            elif tensor.numel():
                if not tensor.is_cpu:  # so that only two numbers leave the device
                    tensor = torch.stack(tensor.aminmax()).cpu()
                check_bounds(item._replace(tensor=to_array(tensor)), bounds)

    def check_result(self, result: Any) -> None:
        """Holds a back end's result to the spec, as a numpy kernel's is."""
        key = _key(result)
        if key is not None and key == self._good_result:
            return
        stand_ins = _stand_ins(result)
        if key is not None and OPEN not in self.types.counts:
            results.flatten_result(self._op.signature, self.types, stand_ins)
            self._good_result = key


class TensorCalls:
    """Remembers an op's checked calls, but none that is traced or read a tensor."""

    def __init__(self, op: Op[Any]) -> None:
        self._op = op
        self._calls: dict[Hashable, TensorCall] = {}

    def check(self, inputs: Sequence[Any], attr_values: Sequence[Any]) -> TensorCall:
        key = _key([*inputs, *attr_values])
        call = self._calls.get(key)
        if call is None:
            call = TensorCall(self._op, inputs, attr_values)
            if key is not None and not call.read_values:
                if len(self._calls) >= MAX_ENTRIES:
                    self._calls.clear()
                self._calls[key] = call
        return call


def serves(backend: Backend, device: torch.device) -> bool:
    if device.type == "meta":
        return True
    wanted = "cpu" if backend.takes_numpy else backend.device
    return wanted in (None, device.type)


def _key(value: Any) -> Hashable:
    """None for what holds a symbol, or a tensor of another kind than the usual."""
    if type(value) in _PLAIN_TENSORS:
        is_known = value.dtype in TORCH_DTYPES.values()
        return (value.dtype, value.shape, value.device) if is_known else None
    if isinstance(value, list | tuple):
        keys = (*map(_key, value),)
        return None if None in keys else keys
    is_plain = value is None or isinstance(value, int | float | complex | str)
    return (value_key(value),) if is_plain else None


def _without_tensors(info: Any) -> Any:
    if type(info) is list:
        return [*map(_without_tensors, info)]
    return info if type(info) is TensorInfo else None


def _for_torch(attr: Attr, value: Any) -> Any:
    if attr.item_type != "dtype" or value is None:
        return value
    if attr.is_list:
        return tuple(TORCH_DTYPES.get(name, name) for name in value)
    return TORCH_DTYPES.get(value, value)


def _stand_ins(result: Any) -> Any:
    """An array of each tensor's dtype and shape, which takes no memory."""
    if isinstance(result, list | tuple):
        return [*map(_stand_ins, result)]
    if result is not None and not isinstance(result, Tensor):
        raise InternalError(
            f"the kernel must return tensors, got {type(result).__name__}"
        )
    if result is None or _key(result) is None:
        return None
    scalar = np.empty((), dtypes.to_numpy(dtype_name(result.dtype)))
    return np.broadcast_to(scalar, result.shape)
