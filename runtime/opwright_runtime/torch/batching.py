"""An op under `torch.vmap`: one call where `independent` allows it, or else a loop."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from ..calls.op import Op
from ..errors import InvalidArgumentError
from ..frameworks.nests import leaves, put_tensors, replaced, take_tensors
from ..model.independence import Batching, batching
from ..shapes import TensorInfo
from .adapter import ADAPTER
from .arguments import Call

_Run = Callable[[Sequence[Tensor], Any], Any]
"""Calls the operator with these input tensors, and this seed."""


def run_batched(
    op: Op[Any],
    run: _Run,
    call: Call,
    dims: Sequence[int | None],
    seeds: Sequence[Any],
    is_functional: bool,
) -> Any:
    """The result, with the batch first.

    `dims` has the batch's axis in each input tensor, and `seeds` an item for each call.
    """
    signature, size = op.signature, len(seeds)
    tensors, rest, places = take_tensors(call.inputs, Tensor)
    pairs = zip(tensors, dims, strict=True)
    tensors = [x if dim is None else x.movedim(dim, 0) for x, dim in pairs]
    mapped = [dim is not None for dim in dims]
    changed = [signature.inputs[index].mutable for index, _ in places]
    for (index, _), is_changed, is_mapped in zip(places, changed, mapped, strict=True):
        if is_changed and not is_mapped and not is_functional:
            raise InvalidArgumentError(
                f"{signature.inputs[index].param} is changed in place, so vmap must "
                "map it too",
                op=op.name,
            )
    plan = None
    if signature.independent and not is_functional:
        infos = [
            TensorInfo(ADAPTER.dtype_name(x.dtype), ADAPTER.in_numbers(x.shape[skip:]))
            for x, skip in zip(tensors, mapped, strict=True)
        ]
        plan = _plan(op, put_tensors(rest, places, infos), infos, mapped, call)
    if plan is not None:
        return _in_one_call(run, plan, tensors, mapped, changed, size)
    if not size:
        message = "vmap can't loop over an empty batch, as no call tells the shapes"
        raise InvalidArgumentError(message, op=op.name)
    results = [
        run([x[at] if m else x for x, m in zip(tensors, mapped, strict=True)], seed)
        for at, seed in enumerate(seeds)
    ]
    columns = zip(*(_tensors_in(result) for result in results), strict=True)
    return replaced(results[0], Tensor, lambda _: torch.stack(next(columns)))


def _plan(
    op: Op[Any],
    inputs: list[Any],
    tensors: Sequence[TensorInfo],
    mapped: Sequence[bool],
    call: Call,
) -> Batching | None:
    """With an entry for each of `tensors`, and none for the literals among `inputs`."""
    if any(None in (info.shape or ()) for info in tensors):  # it depends on data
        return None
    given = ADAPTER.in_numbers(call.attr_values)
    attrs = dict(zip(op.signature.passed_by_name, given, strict=True))
    infos, stored = ADAPTER.describe_call(
        op.signature, ADAPTER.in_numbers(inputs), attrs
    )
    by_id = {
        id(info): is_mapped for info, is_mapped in zip(tensors, mapped, strict=True)
    }
    flat = [id(item.tensor) for item in op.signature.items(infos)]
    try:
        plan = batching(op, infos, stored, [by_id.get(each, False) for each in flat])
    except InvalidArgumentError:  # the loop's first call reports it
        return None
    if plan is None:
        return None
    kept = [at for at, each in enumerate(flat) if each in by_id]
    if any(axis is not None and at not in kept for at, axis in enumerate(plan.inputs)):
        return None  # a literal would need the batch too
    inputs, ones = [plan.inputs[at] for at in kept], [plan.ones[at] for at in kept]
    return plan._replace(inputs=inputs, ones=ones)


def _in_one_call(
    run: _Run,
    plan: Batching,
    tensors: Sequence[Tensor],
    mapped: Sequence[bool],
    changed: Sequence[bool],
    size: int,
) -> Any:
    given, written, inner = [], [], 0
    for at, x in enumerate(tensors):
        if (axis := plan.inputs[at]) is not None:
            x = (x if mapped[at] else x.expand(size, *x.shape)).movedim(0, axis)
            for _ in range(plan.ones[at]):
                x = x.unsqueeze(axis + 1)
            if not plan.is_new_axis:
                inner, whole, x = x.shape[axis + 1], x, x.flatten(axis, axis + 1)
                written += [(whole, x)] if changed[at] else []
        given.append(x)
    result = run(given, None)
    for whole, merged in written:  # merging may have made a copy
        whole.copy_(merged.view(whole.shape))
    axes = (axis for axis in plan.outputs if axis is not None)

    def batch_first(y: Tensor) -> Tensor:
        axis = next(axes)
        return (y if plan.is_new_axis else y.unflatten(axis, (size, inner))).movedim(
            axis, 0
        )

    return replaced(result, Tensor, batch_first)


def _tensors_in(result: Any) -> list[Tensor]:
    return [leaf for leaf in leaves(result) if leaf is not None]
