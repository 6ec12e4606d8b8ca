"""Who owns a queue, and the two kinds of tensor that refer to one."""

import functools
import uuid
from collections.abc import Callable
from typing import Any, ParamSpec
from weakref import WeakValueDictionary

import numpy as np

from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.calls.state import KernelContext
from opwright_runtime.errors import InvalidArgumentError, NotFoundError

from .blocking import Queue
from .buffers import Buffer
from .layout import Layout
from .settings import Settings

_Arguments = ParamSpec("_Arguments")

_DEFAULT_CONTAINER = "localhost"
_unshared: WeakValueDictionary[tuple[str, str], Queue] = WeakValueDictionary()


class _QueueName(bytes):
    """The name in a string handle. It keeps its queue alive, as a resource does."""

    queue: Queue

    def __reduce__(self) -> tuple[Any, ...]:
        return bytes, (bytes(self),)


def open_queue(
    context: KernelContext,
    settings: Settings,
    container: str,
    shared_name: str,
    make_buffer: Callable[[Layout, int], Buffer],
    layout: Layout | None = None,
) -> Array:
    """A resource handle to the queue that a creating op stands for."""
    container = container or _DEFAULT_CONTAINER

    def create() -> Queue:
        elements = layout or Layout(
            settings.component_types, settings.component_shapes()
        )
        # No shared_name starts with "_", so the two kinds of name can't clash.
        name = container, shared_name or f"_{uuid.uuid4().hex}"
        queue = Queue(settings, elements, make_buffer(elements, settings.limit), name)
        if not shared_name:
            _unshared[name] = queue
        return queue

    if shared_name:
        queue = context.resources.get((Queue, container, shared_name), create)
        settings.check_matches(queue.settings, shared_name)
    elif context.in_graph:
        queue = context.state.get(Queue, create)
    else:
        queue = create()
    return dtypes.make_handle(queue)


def with_string_handle(
    kernel: Callable[_Arguments, Array],
) -> Callable[_Arguments, Array]:
    """A creating kernel's twin for the op without V2, which gives [container, name]."""

    @functools.wraps(kernel)
    def twin(*args: _Arguments.args, **attrs: _Arguments.kwargs) -> Array:
        queue: Queue = dtypes.handle_value(kernel(*args, **attrs))
        container, text = (part.encode(errors="surrogateescape") for part in queue.name)
        name = _QueueName(text)
        name.queue = queue
        return np.array([container, name], object)

    return twin


def find_queue(context: KernelContext, handle: Array) -> Queue:
    """The queue that a handle of either kind refers to."""
    if handle.ndim == 0:
        queue = dtypes.handle_value(handle)
        if not isinstance(queue, Queue):
            raise InvalidArgumentError(
                f"handle must refer to a queue, got one to {type(queue).__name__}"
            )
        return queue
    parts = handle.tolist()
    if isinstance(parts[1], _QueueName):
        return parts[1].queue
    container, name = (part.decode(errors="surrogateescape") for part in parts)
    key = container or _DEFAULT_CONTAINER, name
    found: Queue | None = context.resources.find((Queue, *key)) or _unshared.get(key)
    if found is None:
        raise NotFoundError(f"there is no queue {name!r} in container {key[0]!r}")
    return found
