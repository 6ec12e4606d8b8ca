"""Runs an op's PyTorch function on numpy arrays, for the generated tests."""

import inspect
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..calls.backends import Backend
from ..calls.op import Op
from ..calls.preference import use_backend
from ..calls.seeds import with_seed
from ..errors import UnimplementedError
from ..frameworks.nests import as_entries, leaves, replaced
from ..frameworks.packages import function_in
from ..gradients.formulas import has_gradients
from ..sampling.calls import DrawnCall, each_array
from ..testing.frameworks import CannotRun
from . import mutation
from .adapter import ADAPTER
from .arrays import dtype_name, to_tensor
from .guards import watched_memory


class Runner:
    """See the protocol in `testing/frameworks.py`."""

    @staticmethod
    def watched_memory() -> AbstractContextManager[None]:
        return watched_memory()

    def __init__(self, op: Op[Any], backend: Backend | None) -> None:
        self._op = op
        self._signature = op.signature
        self._backend = backend
        self._device = _device_for(backend)
        try:
            self._function = function_in("torch", op.dialect.function(op.name))
        except UnimplementedError as error:
            raise CannotRun(error.message) from None
        except ModuleNotFoundError as error:
            if not (error.name or "").endswith(".torch"):
                raise
            raise CannotRun("it takes tensors, and the torch target is off") from None
        self.operator = inspect.unwrap(self._function).__globals__["_OPERATOR"]

    def takes(self, call: DrawnCall) -> bool:
        names = [dtypes.name_of(array.dtype) for array in call.arrays]
        passed = (attr for attr in call.signature.passed if attr.item_type == "dtype")
        names += filter(None, leaves([call.attrs[attr.name] for attr in passed]))
        return set(names).issubset(dtypes.IN_TORCH)

    def compute(
        self, context: Any, inputs: Sequence[Any], attrs: Mapping[str, Any]
    ) -> Any:
        call = DrawnCall(self._signature, inputs, attrs)
        if not self.takes(call):
            raise UnimplementedError("PyTorch lacks one of the call's dtypes")
        if context is not None:
            call = call._replace(seed=context.seed)
        on_tensors = self.with_tensors(call)
        with use_backend(self._backend.name) if self._backend else nullcontext():
            result = self.call(on_tensors)
        for array, tensor in zip(call.arrays, on_tensors.arrays, strict=True):
            if (after := to_arrays(tensor)).tobytes() != array.tobytes():
                array[...] = after
        return to_arrays(result)

    def gradients(
        self, call: DrawnCall, wanted: Collection[str], grads: Sequence[Any]
    ) -> dict[str, Any]:
        signature, on_tensors = self._signature, self.with_tensors(call)
        self.track(on_tensors, wanted)
        # A leaf can't be changed in place, so a mutable input is a copy of one.
        changing = on_tensors.with_arrays(lambda a, x: x.clone() if a.mutable else x)  # type: ignore[attr-defined]
        results = as_entries(self.call(changing), len(signature.outputs))
        results += mutation.changed_by(signature, changing.inputs)
        pairs = zip(leaves(results), leaves(grads), strict=False)
        used = [(y, g) for y, g in pairs if g is not None and y.requires_grad]
        torch.autograd.backward(
            [y for y, _ in used], [_tensor_like(g, y.device) for y, g in used]
        )
        return {
            arg.name: each_array(_gradient_in, entry)
            for arg, entry in zip(signature.inputs, on_tensors.inputs, strict=True)
            if arg.name in wanted
        }

    def with_tensors(self, call: DrawnCall) -> DrawnCall:
        return call.with_arrays(lambda _, array: _tensor_like(array, self._device))

    def track(self, call: DrawnCall, names: Collection[str]) -> None:
        for arg, _, tensor in self._signature.items(call.inputs):
            if arg.name in names and has_gradients(dtype_name(tensor.dtype)):
                tensor.requires_grad_()

    def call(self, call: DrawnCall) -> Any:
        """All outputs: from the function, unless that leaves saved ones out."""
        signature, values = self._signature, call.attr_values
        seed = call.seed if self._op.random else None
        if len(signature.returned) < len(signature.outputs):
            operator, args = with_seed(seed, self.operator.prepare, call.inputs, values)
            return operator(*args)
        names = [a.param for a in signature.inputs] + [
            a.param for a in signature.passed
        ]
        named = dict(zip(names, [*call.inputs, *values], strict=True))
        return with_seed(seed, self._function, **named)


def to_arrays(result: Any) -> Any:
    return replaced(result, Tensor, ADAPTER.value_of)


def _device_for(backend: Backend | None) -> str:
    if backend is None or backend.serves("cpu"):
        return "cpu"
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if accelerator is None or accelerator.type != backend.device:
        raise CannotRun(f"this machine has no {backend.device} device")
    return accelerator.type


def _tensor_like(array: Array, device: Any) -> Tensor:
    """A copy with the same strides, unless it runs backwards, which a tensor can't."""
    values = to_tensor(array.copy())
    strides = [stride // array.itemsize for stride in array.strides]
    if array.flags.c_contiguous or min(strides) <= 0:
        strides = [*values.stride()]
    tensor = torch.empty_strided(
        array.shape, strides, dtype=values.dtype, device=device
    )
    return tensor.copy_(values)


def _gradient_in(tensor: Any) -> Any:
    return to_arrays(torch.zeros_like(tensor) if tensor.grad is None else tensor.grad)
