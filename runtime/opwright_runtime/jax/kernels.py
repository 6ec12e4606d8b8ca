"""Chooses, for each type of device, between a host call and the back ends in JAX."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NoReturn

import jax
import jax.numpy as jnp
import numpy as np

from ..calls.backends import Backend
from ..calls.checked_call import CheckedCall
from ..calls.state import KernelContext, Store
from ..errors import UnimplementedError
from ..frameworks.nests import put_tensors, take_tensors
from ..frameworks.outputs import UntraceableError, output_types
from ..shapes import TensorInfo
from .adapter import ADAPTER, native_dtype
from .arguments import mesh_axes, varying_along
from .batching import Run, batched
from .host import HostCall
from .platforms import nowhere


class Kernels:
    """Serves each call that passes one check. It holds no tracer, so it can be kept."""

    def __init__(
        self, call: CheckedCall, infos: Sequence[Any], preferred: str | None
    ) -> None:
        op, self._call = call.op, call
        given, self._rest, self._places = take_tensors(infos, TensorInfo)
        self._infos = [TensorInfo(info.dtype, info.shape) for info in given]
        for at in call.values_read:
            if (value := given[at].value) is not None:
                self._infos[at] = TensorInfo(given[at].dtype, value.shape, value.copy())
        outputs = output_types(op.signature, call.types, _refuse_unknown_size)
        self.types, self.entries, self.places = take_tensors(outputs, TensorInfo)
        """The output tensors' types, and the rest as `take_tensors` gives it."""
        inputs = put_tensors(self._rest, self._places, self._infos)
        self._host = batched(HostCall(op, inputs, call.attrs, self.types, preferred))
        # A `when` that reads traced values is left to the host.
        self._order = [
            backend
            for backend in call.in_order(preferred)
            if not (_is_jax(backend) and backend in call.undecided)
        ]
        self.has_backends = any(map(_is_jax, self._order))
        self.run: Run = self._host
        if self.has_backends or not self._order:
            self.run = jax.jit(self._on_any_device)

    def _on_any_device(self, tensors: Sequence[Any], key: Any) -> list[Any]:
        named = {each.device for each in self._order if _is_jax(each) and each.device}
        chosen = {device: self._choose(device) for device in sorted({"cpu", *named})}
        default = self._choose("other")  # any device that no back end names
        branches = {
            device: partial(self._on, backend)
            for device, backend in chosen.items()
            if backend != default
        }
        if not branches:
            return self._on(default, tensors, key)
        found: list[Any] = jax.lax.platform_dependent(
            tensors, key, default=partial(self._on, default), **branches
        )
        return found

    def _choose(self, device: str) -> Backend | None:
        for backend in self._order:
            if backend.serves(device) if _is_jax(backend) else device == "cpu":
                return backend
        return None

    def _on(self, backend: Backend | None, tensors: Any, key: Any) -> list[Any]:
        if backend is None:
            results = self._refused(self._why_not())
        elif _is_jax(backend):
            results = self._traced(backend, tensors, key)
        else:
            results = self._host(tensors, key)
        axes = mesh_axes([*tensors, key])
        return [varying_along(axes, result) for result in results]

    def _traced(self, backend: Backend, tensors: Any, key: Any) -> list[Any]:
        try:
            kernel = self._call.bind(backend)
        except UnimplementedError as error:  # which matters only on its own device
            return self._refused(error.message)
        # The kernel can read whatever the rules did, such as an axis.
        values = [
            tensor if value is None or value.dtype == object else np.array(value)
            for tensor, info in zip(tensors, self._infos, strict=True)
            for value in [info.value]
        ]
        inputs = put_tensors(self._rest, self._places, values)
        context = [] if key is None else [KernelContext(Store(), Store(), seed=key)]
        results = self._call.outputs_of(kernel(*context, *inputs))
        return [result for result in results if result is not None]

    def _refused(self, reason: str) -> list[Any]:
        zeros = [jnp.zeros(y.shape, native_dtype(y.dtype)) for y in self.types]
        return nowhere(zeros, self._call.op.name, reason)

    def _why_not(self) -> str:
        if not self._order:
            return self._call.op.kernel_refusal(self._call.types) or "none fits"
        devices = {(b.device if _is_jax(b) else None) or "cpu" for b in self._order}
        return f"those that fit the call need {' or '.join(sorted(devices))}"


def _is_jax(backend: Backend) -> bool:
    return backend.array_kind == ADAPTER.name


def _refuse_unknown_size(_: object) -> NoReturn:
    raise UntraceableError(
        "tracing must know each size of the result without running the kernel; pass "
        "sizes and axes as Python numbers or numpy arrays"
    )
