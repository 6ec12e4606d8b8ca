"""Runs an op's JAX function on numpy arrays, for the generated tests."""

import inspect
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ..arrays import dtypes
from ..calls.backends import Backend
from ..calls.op import Op
from ..calls.preference import use_backend
from ..errors import UnimplementedError
from ..frameworks.nests import as_result, leaves
from ..frameworks.packages import function_in
from ..sampling.calls import DrawnCall
from ..testing.frameworks import CannotRun
from .adapter import WIDER
from .autodiff import is_inexact
from .operators import Operator


class Runner:
    """See the protocol in `testing/frameworks.py`."""

    watched_memory = nullcontext

    def __init__(self, op: Op[Any], backend: Backend | None) -> None:
        self._op, self._backend = op, backend
        name = "cpu" if backend is None or backend.serves("cpu") else backend.device
        try:
            self._device = jax.devices(name)[0]
        except RuntimeError:
            raise CannotRun(f"JAX finds no {name} device") from None
        try:
            function = function_in("jax", op.dialect.function(op.name))
        except UnimplementedError as error:
            raise CannotRun(error.message) from None
        except ModuleNotFoundError as error:
            if not (error.name or "").endswith(".jax"):
                raise
            raise CannotRun("the jax target is off") from None
        self._operator: Operator[Any]
        self._operator = inspect.unwrap(function).__globals__["_OPERATOR"]

    def takes(self, call: DrawnCall) -> bool:
        return self._dtypes_in(call).issubset(dtypes.IN_JAX)

    def _dtypes_in(self, call: DrawnCall) -> set[str]:
        outputs = self._op.check(call.inputs, call.attrs).types.outputs
        names = {dtypes.name_of(array.dtype) for array in call.arrays}
        return names.union(info.dtype for info in outputs if info.dtype)

    @contextmanager
    def set_up_for(self, call: DrawnCall) -> Iterator[None]:
        """x64 is on only for a call that needs it, so that both modes are tested."""
        is_wide = not self._dtypes_in(call).isdisjoint(WIDER.values())
        with (
            jax.enable_x64(is_wide),
            jax.default_device(self._device),
            use_backend(self._backend.name) if self._backend else nullcontext(),
        ):
            yield

    def compute(
        self, context: Any, inputs: Sequence[Any], attrs: Mapping[str, Any]
    ) -> Any:
        call = DrawnCall(self._op.signature, inputs, attrs)
        call = call if context is None else call._replace(seed=context.seed)
        with self.set_up_for(call):
            return as_result(jax.tree.map(np.array, self.entries(call, {})))

    def gradients(
        self, call: DrawnCall, wanted: Collection[str], grads: Sequence[Any]
    ) -> dict[str, Any]:
        inputs = inputs_of(call)
        with self.set_up_for(call):
            found = self.pull_back(call, {n: inputs[n] for n in wanted}, grads)
            return {name: jax.tree.map(np.array, found[name]) for name in wanted}

    def entries(self, call: DrawnCall, given: Mapping[str, Any]) -> list[Any]:
        """All outputs. `given` takes the place of some inputs, and may be traced."""
        inputs = [*{**inputs_of(call), **given}.values()]
        words = jnp.asarray(np.array(divmod(call.seed, 2**32), np.uint32))
        key = jax.random.wrap_key_data(words) if self._op.random else None
        return self._operator.entries(inputs, call.attr_values, key)

    def pull_back(
        self, call: DrawnCall, primals: Mapping[str, Any], grads: Sequence[Any]
    ) -> dict[str, Any]:
        """The gradients of `primals`, conjugated as the formulas have them."""

        def with_grads(given: Mapping[str, Any]) -> list[Any]:
            pairs = zip(self.entries(call, given), grads, strict=False)
            return [
                y
                for entry, grad in pairs
                for y, item in zip(leaves(entry), leaves(grad), strict=False)
                if item is not None
            ]

        cotangents = [jnp.conj(grad) for grad in leaves(grads) if grad is not None]
        (found,) = jax.vjp(with_grads, primals)[1](cotangents)
        result: dict[str, Any] = jax.tree.map(
            lambda grad: jnp.conj(grad) if is_inexact(grad.dtype) else None, found
        )
        return result


def inputs_of(call: DrawnCall) -> dict[str, Any]:
    """By spec name."""
    names = (arg.name for arg in call.signature.inputs)
    return dict(zip(names, call.inputs, strict=True))
