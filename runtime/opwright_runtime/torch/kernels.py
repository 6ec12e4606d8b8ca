"""Runs an op on tensors: for real, or only to learn the result's types."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..calls.backends import Backend
from ..calls.checked_call import CheckedCall
from ..calls.op import Op
from ..calls.overrides import current_overrides
from ..calls.preference import REFERENCE
from ..calls.seeds import with_seed
from ..errors import InvalidArgumentError, UnimplementedError
from ..frameworks.adapter import TensorType
from ..frameworks.nests import as_entries, as_result, leaves, replaced
from ..frameworks.outputs import UntraceableError, output_types
from ..model.signature import group
from ..shapes import TensorInfo
from . import arrays, private
from .adapter import ADAPTER, CPU, check_changeable, device_of
from .arguments import Call
from .autograd import Recorder
from .existing import ExistingOperator
from .recomputing import same_backend_again
from .shortcuts import Shortcut


class Kernels:
    """Its methods give what the op's schema says."""

    def __init__(self, op: Op[Any], order: Sequence[str]) -> None:
        """`order` has the names of the schema's arguments."""
        self._op = op
        self._signature = signature = op.signature
        self._order = order
        self._attr_names = [*signature.passed_by_name]
        self._count = len(signature.outputs)
        self._existing: dict[Backend, ExistingOperator] = {}
        every = [*op.backends, *filter(None, [op.reference])]
        self.only_numpy = all(backend.takes_numpy for backend in every)
        names = [arg.name for arg in signature.inputs]
        layouts = [arg.layout for arg in signature.outputs]
        self._layouts = [name and names.index(name) for name in layouts]
        self._has_layouts = any(layouts)
        self.has_existing = any(backend.torch_op for backend in op.backends)

    def check(self, call: Call) -> CheckedCall:
        attrs = dict(zip(self._attr_names, call.attr_values, strict=False))
        return self._op.check(call.inputs, attrs, ADAPTER)

    def real(self, call: Call) -> Any:
        if call.seed is not None:
            return self._with_seed(int(call.seed), call)
        if not self.only_numpy and self._op not in current_overrides():
            checked = self.check(call)
            backend = checked.choose()
            if backend is not None and not backend.takes_numpy:
                return self._on_tensors(backend, checked, call)
        return self.on_arrays(call)

    def shortcut_for(self, call: Call, recorder: Recorder) -> Shortcut | None:
        """If a tensor back end serves the call, and its check read no values."""
        checked = self.check(call)
        backend = checked.choose()
        if backend is None or backend.takes_numpy or checked.values_read:
            return None
        return Shortcut(checked, backend, call, recorder)

    def _with_seed(self, seed: int, call: Call) -> Any:
        call = Call(call.inputs, call.attr_values, None, call.has_literals)
        backend = self.check(call).choose() if self._op.backends else None
        with same_backend_again(seed, backend.name if backend else REFERENCE):
            return with_seed(seed, self.real, call)

    def fake(self, call: Call) -> Any:
        checked = self.check(call)
        backend = self._existing_backend(checked)
        if backend is None:
            return self._by_rules(checked, call)
        if self.existing(backend).is_keyless:
            with suppress(UntraceableError):
                return self._by_rules(checked, call)
        entries = as_entries(self.delegate(backend, checked, call), self._count)
        return self._made(entries, Tensor, call)

    def existing_for(self, call: Call) -> tuple[Backend, CheckedCall] | None:
        """The `torch_op` back end that serves a call, if one does."""
        checked = self.check(call)
        backend = self._existing_backend(checked)
        is_overridden = self._op in current_overrides()
        return None if backend is None or is_overridden else (backend, checked)

    def existing(self, backend: Backend) -> ExistingOperator:
        if backend not in self._existing:
            self._existing[backend] = ExistingOperator(
                backend.torch_op or "", self._signature, self._order, self._lent_fake
            )
        return self._existing[backend]

    def delegate(self, backend: Backend, checked: CheckedCall, call: Call) -> Any:
        """Calls an existing operator, and gives its result as it is."""
        is_traced = ADAPTER.cache_key(call.inputs, checked.attrs) is None
        tensors, counts = self._run(backend, checked, call, is_traced)
        return as_result(group(counts, tensors))

    def _existing_backend(self, checked: CheckedCall) -> Backend | None:
        backend = checked.choose() if self.has_existing else None
        is_sure = backend not in checked.undecided
        return backend if backend and backend.torch_op and is_sure else None

    def _on_tensors(self, backend: Backend, checked: CheckedCall, call: Call) -> Any:
        tensors, counts = self._run(backend, checked, call)
        likes = None
        if self._has_layouts:
            pairs = zip(self._likes(call), counts, strict=True)
            likes = [like for like, n in pairs for _ in range(1 if n is None else n)]
        arrays.owned(tensors, likes)
        return tensors[0] if counts == (None,) else as_result(group(counts, tensors))

    def _run(
        self,
        backend: Backend,
        checked: CheckedCall,
        call: Call,
        is_traced: bool = False,
    ) -> tuple[list[Any], Sequence[int | None]]:
        """The result's tensors, and the length of each output that is a list."""
        inputs = self._with_tensors(call) if call.has_literals else call.inputs
        context = None
        if backend.torch_op:
            kernel: Any = partial(self.existing(backend), checked.kernel_attrs)
        else:
            kernel = checked.bind(backend)
            if checked.find_context is not None:
                context = checked.find_context()
        versions = None
        if self._signature.mutates:
            versions = [(x, private.version_of(x)) for x in self._changed(inputs)]
        # Comparing traced results with the rules would put guards on their sizes.
        as_given = is_traced or checked.has_open_lists
        split = partial(as_entries, count=self._count) if as_given else None
        tensors = checked.run(inputs, context, None, False, split, kernel)
        for tensor, version in versions or ():
            if private.version_of(tensor) == version:  # as after a Triton kernel
                torch.autograd.graph.increment_version(tensor)
        if not as_given:
            return tensors, checked.types.counts
        counts = [len(y) if isinstance(y, list | tuple) else None for y in tensors]
        return [*leaves(tensors)], counts

    def on_arrays(self, call: Call) -> Any:
        try:
            given = arrays.to_arrays(call.inputs)
        except TypeError as error:
            raise self._not_for_numpy(call.inputs, error) from None
        changed = self._changed(call.inputs) if self._signature.mutates else None
        op = self._op
        # The function has warned, from where the caller's line can be told.
        run = op.call if op.deprecated is None else op.call_quietly
        result = run(given, call.attr_values)
        if changed:
            torch.autograd.graph.increment_version(changed)
        if type(result) is np.ndarray and not self._has_layouts:
            return arrays.to_tensor(result)
        pairs = zip(as_entries(result, self._count), self._likes(call), strict=True)
        return as_result(
            [
                replaced(entry, np.ndarray, partial(arrays.to_tensor, like=like))
                for entry, like in pairs
            ]
        )

    def _lent_fake(self, inputs: list[Any], attr_values: list[Any]) -> Any:
        call = Call(inputs, attr_values, None, False)
        return self._by_rules(self.check(call), call)

    def _by_rules(self, checked: CheckedCall, call: Call) -> Any:
        if checked.device not in ("cpu", "meta") and checked.choose() is None:
            raise self._no_kernel(checked.device)
        entries = output_types(self._signature, checked.types, _new_size)
        return self._made(entries, TensorInfo, call)

    def _made(self, entries: Sequence[Any], kind: type, call: Call) -> Any:
        """Empty results for entries that hold tensors, or `TensorInfo`s."""
        device = device_of(call.inputs)

        def empty(like: Tensor | None, y: Any) -> Tensor:
            if kind is Tensor:
                return arrays.empty_result(y.shape, y.dtype, y.device, like)
            return arrays.empty_result(y.shape, ADAPTER.dtype(y.dtype), device, like)

        pairs = zip(entries, self._likes(call), strict=True)
        return as_result([replaced(e, kind, partial(empty, like)) for e, like in pairs])

    def _likes(self, call: Call) -> list[Tensor | None]:
        """For each output, the input that its `layout` names."""
        named = (call.inputs[at] if type(at) is int else None for at in self._layouts)
        return [like if isinstance(like, Tensor) else None for like in named]

    def _with_tensors(self, call: Call) -> list[Any]:
        """The inputs, with a tensor for each Python number or list of them."""
        attrs = dict(zip(self._attr_names, call.attr_values, strict=True))
        infos, _ = ADAPTER.describe_call(self._signature, call.inputs, attrs)
        device = device_of(call.inputs)

        def tensor(info: Any) -> Any:
            if isinstance(info, TensorType):
                return info.tensor
            values, dtype = info.value.tolist(), ADAPTER.dtype(info.dtype)
            return torch.tensor(values, dtype=dtype, device=device).reshape(info.shape)

        tensors: list[Any] = replaced(infos, TensorInfo, tensor)
        return tensors

    def _changed(self, inputs: Sequence[Any]) -> list[Tensor]:
        changed = [item for item in self._signature.items(inputs) if item.arg.mutable]
        for item in changed:
            check_changeable(item)
        return [item.tensor for item in changed]

    def _no_kernel(self, device: str) -> UnimplementedError:
        return UnimplementedError(
            f"no kernel takes this call on {device}; move the tensors to the CPU, "
            f"or give the spec a back end with `arrays: torch` and `device: {device}`"
        )

    def _not_for_numpy(self, inputs: Sequence[Any], error: TypeError) -> Exception:
        if (device := device_of(inputs)) != CPU:
            return self._no_kernel(device.type)
        for item in self._signature.items(inputs):
            if not isinstance(tensor := item.tensor, Tensor):
                continue
            if tensor.layout != torch.strided:
                problem = f"must be dense, got {tensor.layout}"
            elif tensor.dtype not in arrays.TORCH_DTYPES.values():
                problem = f"has dtype {tensor.dtype}, which numpy lacks"
            elif tensor.numel() and not tensor.data_ptr():
                problem = "has no memory; its storage may have been freed"
            else:
                continue
            return InvalidArgumentError(
                f"{item.label} {problem}", argument=item.arg.name
            )
        return error


def _new_size(maximum: Any) -> Any:
    size = torch.library.get_ctx().new_dynamic_size()
    if maximum is not None:
        private.check(size <= maximum)
    return size
