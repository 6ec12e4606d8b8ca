"""The queue whose element with the smallest priority leaves first.

The order among equal priorities follows from the exact steps of the binary heap, so
these are the steps that TensorFlow's takes.
"""

from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.calls.state import KernelContext
from opwright_runtime.shapes import Shape

from ..cpu.jit import jit_now
from .buffers import ReorderingBuffer
from .handles import open_queue, with_string_handle
from .layout import Columns, Layout
from .settings import Settings


def priority_queue_v2(
    context: KernelContext,
    *,
    component_types: tuple[str, ...],
    shapes: tuple[Shape, ...],
    capacity: int,
    container: str,
    shared_name: str,
) -> Array:
    settings = Settings("PriorityQueue", component_types, shapes, capacity)
    layout = Layout(("int64", *component_types), ((), *settings.component_shapes()))
    return open_queue(context, settings, container, shared_name, HeapBuffer, layout)


priority_queue = with_string_handle(priority_queue_v2)


class HeapBuffer(ReorderingBuffer):
    """A binary heap of rows, ordered by the first column."""

    # A batch must come out sorted, which a later arrival could spoil.
    gives_partial_batches = False

    def put_back(self, elements: Columns) -> None:
        self.put(elements)

    def _admit(self, count: int) -> None:
        self.size += count
        _push(self._order, self._columns[0], self.size - count, count)

    def _move_out(self, count: int) -> None:
        self.size -= count
        _pop(self._order, self._columns[0], self.size + count, count)


@jit_now("void(int64[::1], int64[::1], int64, int64)")
def _rise(heap: Array, priorities: Array, hole: int, row: int) -> None:
    while hole > 0 and priorities[heap[(hole - 1) // 2]] > priorities[row]:
        heap[hole] = heap[(hole - 1) // 2]
        hole = (hole - 1) // 2
    heap[hole] = row


@jit_now("void(int64[::1], int64[::1], int64, int64)")
def _push(heap: Array, priorities: Array, size: int, count: int) -> None:
    for end in range(size, size + count):
        _rise(heap, priorities, end, heap[end])


@jit_now("void(int64[::1], int64[::1], int64, int64)")
def _pop(heap: Array, priorities: Array, size: int, count: int) -> None:
    for end in range(size - 1, size - 1 - count, -1):
        first, last = heap[0], heap[end]
        hole = 0
        while 2 * hole + 1 < end:
            child, right = 2 * hole + 1, 2 * hole + 2
            if right < end and priorities[heap[right]] <= priorities[heap[child]]:
                child = right
            heap[hole] = heap[child]
            hole = child
        _rise(heap, priorities, hole, last)
        heap[end] = first
