"""Gives a call the gradient formulas of its spec, as a `custom_vjp`."""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.custom_derivatives import SymbolicZero

from ..calls.op import Op
from ..calls.preference import pinned
from ..errors import UnimplementedError
from ..frameworks.backward import BackwardPlan, FrameworkArrays, SavedCall
from ..frameworks.nests import Places
from .adapter import ADAPTER, native_dtype
from .arguments import mesh_axes, varying_along
from .batching import Run

_SPEC_ORDER = "*"
"""As no back end has this name, pinning it overrules `use_backend` and prefers none."""


class Differentiable:
    """One call, as a function of its traced input tensors and its key."""

    def __init__(
        self,
        op: Op[Any],
        run: Run,
        saved: SavedCall,
        places: tuple[Places, Places],
        preferred: str | None,
    ) -> None:
        """`saved` lacks its plan and seed. `places` are of the inputs, and the results."""
        self._op, self._saved, self._preferred = op, saved, preferred
        self._places = places
        self._shardings: list[Any] = []
        self._function = jax.custom_vjp(lambda tracers, key: run(tracers, key))
        self._function.defvjp(self._forward, self._backward, symbolic_zeros=True)

    def __call__(self, tracers: Sequence[Any], key: Any) -> list[Any]:
        self._shardings = [jax.typeof(tracer).sharding for tracer in tracers]
        results: list[Any] = [*self._function([*tracers], key)]
        plan = self._plan(range(len(tracers)))
        for at in plan.constant:
            results[at] = jax.lax.stop_gradient(results[at])
        return results

    def _plan(self, wanted: Sequence[int]) -> BackwardPlan:
        needs = [at in wanted for at in range(len(self._places[0]))]
        return BackwardPlan(self._op, *self._places, needs)

    def _forward(self, primals: list[Any], key: Any) -> Any:
        """It calls the whole function again, which is what gives higher derivatives."""
        tensors, key = [jnp.asarray(x.value) for x in primals], key and key.value
        wanted = [
            at
            for at, x in enumerate(tensors)
            if primals[at].perturbed and is_inexact(x.dtype)
        ]
        results = self(tensors, key)
        every = [*tensors, *results]
        kept = [every[at] for at in self._plan(wanted).kept]
        # Residuals must be arrays, but a dict's keys travel as part of their structure.
        return results, (kept, key, dict.fromkeys(wanted))

    def _backward(self, residuals: Any, cotangents: list[Any]) -> Any:
        kept, key, wanted = residuals
        op, saved, plan = self._op, self._saved, self._plan([*wanted])
        # JAX's complex gradients are the conjugates of the formulas'.
        grads = [_conj(jnp.asarray(y)) if _is_given(y) else None for y in cotangents]
        if not wanted or all(grad is None for grad in grads):
            return [None] * len(plan.places), None
        for at in plan.refusing:
            if grads[at] is not None:
                raise UnimplementedError(plan.refusal(at), op=op.name)
        saved.plan, saved.seed = plan, key
        kept, names = [*map(jnp.asarray, kept)], {plan.names[at] for at in wanted}
        # Another back end may turn a random op's seed into other numbers.
        token = pinned.set(self._preferred or _SPEC_ORDER)
        try:
            found = saved.gradients(_JaxArrays(ADAPTER, op), names, kept, grads)
        finally:
            pinned.reset(token)
        axes = mesh_axes(grads)
        return [
            (
                varying_along(axes, _sharded(_conj(grad), self._shardings[at]))
                if at in wanted
                else None
            )
            for at, grad in enumerate(found)
        ], None


def is_inexact(dtype: Any) -> bool:
    return bool(jnp.issubdtype(dtype, jnp.inexact))


def _is_given(cotangent: Any) -> bool:
    if isinstance(cotangent, SymbolicZero):
        return False
    return is_inexact(jax.typeof(cotangent).dtype)


def _sharded(grad: Any, sharding: Any) -> Any:
    """On a mesh with explicit axes, a gradient must be laid out as its input is."""
    return jax.sharding.reshard(grad, sharding) if any(sharding.spec) else grad


def _conj(tensor: Any) -> Any:
    return jnp.conj(tensor) if tensor.dtype.kind == "c" else tensor


class _JaxArrays(FrameworkArrays):
    def conj(self, tensor: Any) -> Any:
        return jnp.conj(tensor)

    def cast(self, tensor: Any, dtype: str) -> Any:
        wanted = native_dtype(dtype)
        if tensor.dtype.kind == "c" and wanted.kind != "c":
            tensor = tensor.real
        if tensor.dtype == object:  # it holds symbolic sizes
            tensor = tensor.tolist()
        return jnp.asarray(tensor, wanted)

    def sum_to(self, tensor: Any, shape: tuple[Any, ...]) -> Any:
        if tensor.shape == shape:
            return tensor
        padded = (1,) * (tensor.ndim - len(shape)) + shape
        axes = [axis for axis, size in enumerate(padded) if size == 1]
        return tensor.sum(axes).reshape(shape)

    def zeros(self, shape: tuple[Any, ...], dtype: str) -> Any:
        return jnp.zeros(shape, native_dtype(dtype))

    def _literal(self, array: Any) -> Any:
        return array.tolist() if array.dtype == object else array
