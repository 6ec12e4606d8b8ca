"""Tells DTensor how an op's calls may be sharded: along `independent`, or not at all."""

import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from torch import Tensor

from ..calls.op import Op
from ..frameworks.nests import leaves
from ..model.independence import splits
from ..shapes import TensorInfo
from . import private
from .adapter import ADAPTER

_MODULE = "torch.distributed.tensor"
_NO_CONTEXT = nullcontext()

waiting: dict[Any, Callable[..., Any]] = {}
"""Strategies by operator. Importing DTensor takes a second, so they wait for it."""


def is_sharded(value: object) -> bool:
    kind = getattr(sys.modules.get(_MODULE), "DTensor", None)
    return kind is not None and isinstance(value, kind)


def register_for(args: Sequence[Any]) -> None:
    """Registers the strategies that wait, if a call has a DTensor."""
    if not waiting or not any(map(is_sharded, leaves(args))):
        return
    from torch.distributed.tensor.experimental import register_sharding

    while waiting:
        overload, strategy = waiting.popitem()
        register_sharding(overload)(strategy)
        private.cache_shardings_by_all_arguments(overload)


def replicating_constants(grad: Tensor) -> AbstractContextManager[None]:
    """Lets a formula mix its own constants with DTensors."""
    if type(grad) is Tensor or not is_sharded(grad):
        return _NO_CONTEXT
    from torch.distributed.tensor.experimental import implicit_replication

    return implicit_replication()


def strategies(
    op: Op[Any], unpack: Callable[[tuple[Any, ...]], Any], args: Sequence[Any]
) -> list[tuple[list[Any], list[Any]]]:
    """The placements of results and of tensor arguments that are right together."""
    from torch.distributed.tensor import Partial, Replicate, Shard

    def describe(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [*map(describe, value)]
        if not hasattr(value, "placements"):
            return ADAPTER.in_numbers(value)
        dtype = ADAPTER.dtype_name(value.tensor_meta.dtype)
        tensors.append(TensorInfo(dtype, ADAPTER.in_numbers(value.shape)))
        return tensors[-1]

    tensors: list[TensorInfo] = []
    signature, call = op.signature, unpack((*map(describe, args),))
    attrs = dict(zip(signature.passed_by_name, call.attr_values, strict=True))
    inputs, stored = ADAPTER.describe_call(signature, call.inputs, attrs)
    rules = op.infer(inputs, stored).rules
    items = [*signature.items(inputs)]
    positions = {id(item.tensor): at for at, item in enumerate(items)}
    sharded = [positions[id(info)] for info in tensors]
    changed = {item.arg: at for at, item in enumerate(items) if item.arg.mutable}

    def placed(axes: Sequence[Any], outputs: Sequence[Any], lacking: Any) -> Any:
        by_input = [Replicate() if axis is None else Shard(axis) for axis in axes]
        results = [
            None if rules.exists(arg) is False else lacking if at is None else Shard(at)
            for arg, at in zip(signature.outputs, outputs, strict=True)
        ]
        for arg in signature.inputs:
            if arg.mutable:
                results.append(by_input[changed[arg]] if arg in changed else None)
        return results, [by_input[at] for at in sharded]

    found = [placed([None] * len(items), [None] * len(signature.outputs), Replicate())]
    for split in splits(op, inputs, stored):
        cut = {at for at, axis in enumerate(split.inputs) if axis is not None}
        if cut.issubset(sharded) and cut.issuperset(changed.values()):
            found.append(placed(split.inputs, split.outputs, Partial()))
    return found
