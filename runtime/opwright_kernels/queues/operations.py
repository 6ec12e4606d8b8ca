"""The kernels that use a queue. Each serves its op both with and without V2."""

import numpy as np

from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.calls.state import KernelContext
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.model.linking import never_warns

from .handles import find_queue

_MAX_INT32 = 2**31 - 1


@never_warns
def enqueue(
    context: KernelContext, handle: Array, components: list[Array], *, timeout_ms: int
) -> None:
    queue = find_queue(context, handle)
    queue.layout.check_components(components, batch_axes=0)
    queue.enqueue(context, components, timeout_ms)


@never_warns
def enqueue_many(
    context: KernelContext, handle: Array, components: list[Array], *, timeout_ms: int
) -> None:
    queue = find_queue(context, handle)
    queue.layout.check_components(components, batch_axes=1)
    queue.enqueue_many(context, components, timeout_ms)


@never_warns
def dequeue(
    context: KernelContext,
    handle: Array,
    *,
    component_types: tuple[str, ...],
    timeout_ms: int,
) -> list[Array]:
    queue = find_queue(context, handle)
    queue.layout.check_types(component_types)
    return queue.dequeue(context, timeout_ms)


@never_warns
def dequeue_many(
    context: KernelContext,
    handle: Array,
    n: Array,
    *,
    component_types: tuple[str, ...],
    timeout_ms: int,
) -> list[Array]:
    return _batch(context, handle, n, component_types, timeout_ms, accepts_fewer=False)


@never_warns
def dequeue_up_to(
    context: KernelContext,
    handle: Array,
    n: Array,
    *,
    component_types: tuple[str, ...],
    timeout_ms: int,
) -> list[Array]:
    return _batch(context, handle, n, component_types, timeout_ms, accepts_fewer=True)


@never_warns
def close(
    context: KernelContext, handle: Array, *, cancel_pending_enqueues: bool
) -> None:
    queue = find_queue(context, handle)
    if cancel_pending_enqueues:
        queue.close_now()
    else:
        queue.close(context)


@never_warns
def size(context: KernelContext, handle: Array) -> Array:
    return np.array(min(find_queue(context, handle).size(), _MAX_INT32), np.int32)


@never_warns
def is_closed(context: KernelContext, handle: Array) -> Array:
    return np.array(find_queue(context, handle).closed)


def _batch(
    context: KernelContext,
    handle: Array,
    n: Array,
    component_types: tuple[str, ...],
    timeout_ms: int,
    accepts_fewer: bool,
) -> list[Array]:
    count = n.item()
    if count < 0:
        raise InvalidArgumentError(f"n must not be negative, got {count}")
    queue = find_queue(context, handle)
    queue.layout.check_types(component_types)
    queue.layout.check_batchable()
    return queue.dequeue_batch(context, count, timeout_ms, accepts_fewer)
