"""Runs an op on tensors: for real, or only to learn the result's types."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils._pytree import tree_map_only

from ..calls.backends import Backend
from ..calls.direct import Caller
from ..calls.op import Op
from ..calls.overrides import current_overrides
from ..errors import InvalidArgumentError, UnimplementedError
from ..mixing import refuse_foreign_error
from ..model.linking import Kernel, named_keywords
from ..model.signature import InputItem, flatten
from . import arrays
from .checking import CPU, check, device_of, has_data
from .existing import ExistingOperator
from .fake import fake_outputs
from .tensor_calls import TensorCall, TensorCalls, serves


class Kernels:
    """Methods take inputs and attrs in spec order, and give what the schema says."""

    def __init__(self, op: Op[Any], order: Sequence[str]) -> None:
        """`order` has the names of the schema's arguments."""
        self._op = op
        self._signature = op.signature
        self._order = order
        self._calls = TensorCalls(op)
        self._loaded: dict[Backend, Any] = {}
        # The function has warned, from where the caller's line can be told.
        self._deprecated = None if op.deprecated is None else Caller(op)
        self.only_numpy = all(backend.takes_numpy for backend in op.backends)
        self.has_existing = any(backend.torch_op for backend in op.backends)

    def real(self, inputs: list[Any], attr_values: list[Any]) -> Any:
        if not self.only_numpy and self._op not in current_overrides():
            call = self._calls.check(inputs, attr_values)
            if (backend := call.backend()) is not None:
                return _detach(self._run(backend, call, inputs), inputs)
        try:
            given = arrays.to_arrays(inputs)
        except TypeError as error:
            raise self._not_for_numpy(inputs, error) from None
        changed = self._changed(inputs) if self._signature.mutates else None
        if self._deprecated is None:
            result = self._op.call(given, attr_values)
        else:
            result = self._deprecated.call_quietly(given, attr_values)
        if changed:
            torch.autograd.graph.increment_version(changed)
        if type(result) is np.ndarray:
            return arrays.to_tensor(result)
        return arrays.to_tensors(result)

    def fake(self, inputs: list[Any], attr_values: list[Any]) -> Any:
        if self.has_existing:
            call = self._calls.check(inputs, attr_values)
            if (backend := call.backend()) is not None and backend.torch_op:
                result = self._run(backend, call, inputs)
                return tree_map_only(Tensor, lambda y: y.new_empty(y.shape), result)
        return self._by_rules(inputs, attr_values)

    def delegate(self, records: bool, inputs: list[Any], attr_values: list[Any]) -> Any:
        """Calls an existing operator above autograd, so that PyTorch sees only that.

        NotImplemented if the call isn't its, or needs a gradient that it doesn't have.
        """
        call = self._calls.check(inputs, attr_values)
        backend = call.backend()
        if backend is None or not backend.torch_op or self._op in current_overrides():
            return NotImplemented
        if records and not self._load(backend).has_gradient(call.device):
            return NotImplemented
        return self._run(backend, call, inputs)

    def _by_rules(self, inputs: list[Any], attr_values: list[Any]) -> Any:
        _, types = check(self._op, inputs, attr_values)
        device = device_of(inputs)
        has_backend = any(serves(backend, device) for backend in self._op.backends)
        if not has_backend and device.type not in ("cpu", "meta"):
            raise self._no_kernel(device)
        outputs = fake_outputs(self._signature, types, device)
        return tuple(outputs) if len(outputs) > 1 else next(iter(outputs), None)

    def _run(self, backend: Backend, call: TensorCall, inputs: list[Any]) -> Any:
        kernel, tensors = self._load(backend), call.tensors(inputs)
        changed = self._changed(inputs) if self._signature.mutates else []
        versions = [*map(_version, changed)]
        try:
            if backend.torch_op:
                result = kernel(tensors, call.attrs)
            else:
                result = self._call_kernel(kernel, call, tensors)
        except Exception as error:
            refuse_foreign_error(error)
            raise
        for tensor, version in zip(changed, versions, strict=True):
            if _version(tensor) == version:  # a compiled kernel doesn't tell autograd
                torch.autograd.graph.increment_version(tensor)
        call.check_result(result)
        return tuple(result) if len(self._signature.outputs) > 1 else result

    def _call_kernel(self, kernel: Kernel, call: TensorCall, tensors: list[Any]) -> Any:
        arguments = [call.contexts.find(), *tensors] if self._op.stateful else tensors
        named = named_keywords(kernel, len(arguments))
        return kernel(*arguments, **self._signature.keywords(call.attrs, named))

    def _load(self, backend: Backend) -> Any:
        if backend not in self._loaded:
            self._loaded[backend] = (
                ExistingOperator(
                    backend.torch_op, self._signature, self._order, self._by_rules
                )
                if backend.torch_op
                else backend.load()
            )
        return self._loaded[backend]

    def _changed(self, inputs: Sequence[Any]) -> list[Tensor]:
        changed = [item for item in self._signature.items(inputs) if item.arg.mutable]
        for item in changed:
            if has_data(item.tensor) and _is_expanded(item.tensor):
                raise _refusal(item, "is changed in place, so it can't be expanded")
        return [item.tensor for item in changed]

    def _no_kernel(self, device: torch.device) -> UnimplementedError:
        return UnimplementedError(
            f"no kernel takes this call on {device.type}; move the tensors to the CPU, "
            f"or give the spec a back end with `arrays: torch` and `device: {device.type}`"
        )

    def _not_for_numpy(self, inputs: Sequence[Any], error: TypeError) -> Exception:
        if (device := device_of(inputs)) != CPU:
            return self._no_kernel(device)
        for item in self._signature.items(inputs):
            if not isinstance(tensor := item.tensor, Tensor):
                continue
            if tensor.layout != torch.strided:
                return _refusal(item, f"must be dense, got {tensor.layout}")
            if tensor.dtype not in arrays.TORCH_DTYPES.values():
                return _refusal(item, f"has dtype {tensor.dtype}, which numpy lacks")
        return error


def _detach(result: Any, inputs: Sequence[Any]) -> Any:
    """The schema and the fake kernel promise contiguous tensors that share no memory."""
    owners = {_owner(x) for x in flatten(inputs) if isinstance(x, Tensor)}

    def detached(entry: Any) -> Any:
        if isinstance(entry, list | tuple):
            return type(entry)(map(detached, entry))
        if entry is None or entry.layout != torch.strided:
            return entry
        is_plain = entry.is_contiguous() and not entry.storage_offset()
        if not is_plain or entry.is_conj() or _owner(entry) in owners:
            return entry.clone(memory_format=torch.contiguous_format)
        owners.add(_owner(entry))
        return entry

    return detached(result)


def _owner(tensor: Tensor) -> int:
    is_dense = tensor.layout == torch.strided
    return tensor.untyped_storage()._cdata if is_dense else id(tensor)


def _version(tensor: Tensor) -> int | None:
    return None if tensor.is_inference() else tensor._version


def _is_expanded(tensor: Tensor) -> bool:
    axes = zip(tensor.shape, tensor.stride(), strict=True)
    return tensor.numel() > 0 and any(size > 1 and not step for size, step in axes)


def _refusal(item: InputItem, problem: str) -> InvalidArgumentError:
    return InvalidArgumentError(f"{item.label} {problem}", argument=item.arg.name)
