"""The queue whose elements leave in random order."""

from functools import partial

from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.calls.state import KernelContext
from opwright_runtime.shapes import Shape

from ..cpu.jit import jit_now
from ..random.philox import Seeds, WordStream
from .buffers import ReorderingBuffer
from .handles import open_queue, with_string_handle
from .layout import Columns, Layout
from .settings import Settings


def random_shuffle_queue_v2(
    context: KernelContext,
    *,
    component_types: tuple[str, ...],
    shapes: tuple[Shape, ...],
    capacity: int,
    min_after_dequeue: int,
    seed: int,
    seed2: int,
    container: str,
    shared_name: str,
) -> Array:
    seeds = seed, seed2
    settings = Settings(
        "RandomShuffleQueue",
        component_types,
        shapes,
        capacity,
        min_after_dequeue,
        seeds,
    )
    make_buffer = partial(ShuffleBuffer, seeds=seeds)
    return open_queue(context, settings, container, shared_name, make_buffer)


random_shuffle_queue = with_string_handle(random_shuffle_queue_v2)


class ShuffleBuffer(ReorderingBuffer):
    """A list in which a random word picks the leaver, and the last fills its gap."""

    def __init__(self, layout: Layout, capacity: int, seeds: Seeds) -> None:
        super().__init__(layout, capacity)
        self._stream = WordStream(seeds)

    def put_back(self, elements: Columns) -> None:
        self.put([column[::-1] for column in elements])

    def _remove_one(self) -> int:
        rows, last = self._rows, self.size - 1
        chosen = self._stream.read_one() % self.size
        rows[chosen], rows[last] = rows[last], rows[chosen]
        self.size = last
        return rows[last]

    def _move_out(self, count: int) -> None:
        words = self._stream.read(count)
        self.size -= count
        _draw(self._order, self.size + count, words)


@jit_now("void(int64[::1], int64, uint32[::1])")
def _draw(order: Array, size: int, words: Array) -> None:
    for word in words:
        chosen = word % size
        size -= 1
        order[chosen], order[size] = order[size], order[chosen]
