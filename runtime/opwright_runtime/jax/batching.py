"""A host call under `vmap`: one call where `independent` allows it, or else a loop."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax.core import Tracer
from jax.custom_batching import custom_vmap

from ..errors import OpError
from ..frameworks.nests import put_tensors, take_tensors
from ..model.independence import Batching, batching
from ..shapes import TensorInfo
from .adapter import ADAPTER
from .host import HostCall
from .symbols import has_symbols

Run = Callable[[Sequence[Any], jax.Array | None], list[Any]]
"""Gives the output tensors for the input tensors, and for a random op's key."""


def batched(call: HostCall) -> Run:
    if not call.op.signature.independent or call.symbols:
        return call
    function = custom_vmap(lambda tensors: call(tensors, None))
    function.def_vmap(partial(_rule, call))

    def run(tensors: Sequence[Any], key: jax.Array | None) -> list[Any]:
        is_traced = any(isinstance(tensor, Tracer) for tensor in tensors)
        return [*function([*tensors])] if is_traced else call(tensors, key)

    return run


def _rule(call: HostCall, size: Any, flags: Any, tensors: list[Any]) -> Any:
    (mapped,) = flags
    results = _in_one_call(call, size, mapped, tensors)
    if results is None:
        axes = [0 if is_mapped else None for is_mapped in mapped]
        results = jax.vmap(call, (axes, None))(tensors, None)
    return results, [True] * len(results)


def _in_one_call(
    call: HostCall, size: Any, mapped: Sequence[bool], tensors: Sequence[Any]
) -> list[Any] | None:
    op = call.op
    infos, rest, places = take_tensors(call.infos, TensorInfo)
    if has_symbols([info.shape for info in infos]):
        return None
    plan = batching(op, call.infos, call.attrs, mapped)
    if plan is None:
        return None
    given = [*tensors]
    for at, axis in enumerate(plan.inputs):
        if axis is not None:
            x, shape = given[at], infos[at].shape
            x = x if mapped[at] else jnp.broadcast_to(x, (size, *shape))
            shape = _with_batch(plan, shape, axis, size, plan.ones[at])
            given[at] = jnp.moveaxis(x, 0, axis).reshape(shape)
            infos[at] = TensorInfo(infos[at].dtype, shape)
    axes = [axis for axis in plan.outputs if axis is not None]
    pairs = [*zip(call.results, axes, strict=True)]
    types = [TensorInfo(y.dtype, _with_batch(plan, y.shape, a, size)) for y, a in pairs]
    inputs = put_tensors(rest, places, infos)
    try:
        found = op.infer(inputs, call.attrs, sizes=ADAPTER.sizes).outputs
    except OpError:  # such as a limit on a size, which the whole batch is beyond
        return None
    if any(each not in found for each in types):
        return None
    results = batched(HostCall(op, inputs, call.attrs, types, call.preferred))(
        given, None
    )
    return [
        jnp.moveaxis(y.reshape(_inserted(single.shape, axis, size)), axis, 0)
        for y, (single, axis) in zip(results, pairs, strict=True)
    ]


def _with_batch(
    plan: Batching, shape: Any, axis: int, size: Any, ones: int = 0
) -> tuple[Any, ...]:
    if plan.is_new_axis:
        return _inserted(shape, axis, size, *[1] * ones)
    return *shape[:axis], size * shape[axis], *shape[axis + 1 :]


def _inserted(shape: Any, axis: int, *sizes: Any) -> tuple[Any, ...]:
    return *shape[:axis], *sizes, *shape[axis:]
