"""The queues whose elements leave in the order in which they came."""

import numpy as np

from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.calls.state import KernelContext
from opwright_runtime.shapes import Shape

from .buffers import Buffer, Rows
from .handles import open_queue, with_string_handle
from .layout import Columns
from .settings import Settings


def fifo_queue_v2(
    context: KernelContext,
    *,
    component_types: tuple[str, ...],
    shapes: tuple[Shape, ...],
    capacity: int,
    container: str,
    shared_name: str,
) -> Array:
    settings = Settings("FIFOQueue", component_types, shapes, capacity)
    return open_queue(context, settings, container, shared_name, RingBuffer)


def padding_fifo_queue_v2(
    context: KernelContext,
    *,
    component_types: tuple[str, ...],
    shapes: tuple[Shape, ...],
    capacity: int,
    container: str,
    shared_name: str,
) -> Array:
    # The layout pads wherever a size is unknown, which only this op's shapes may be.
    settings = Settings("PaddingFIFOQueue", component_types, shapes, capacity)
    return open_queue(context, settings, container, shared_name, RingBuffer)


fifo_queue = with_string_handle(fifo_queue_v2)
padding_fifo_queue = with_string_handle(padding_fifo_queue_v2)


class RingBuffer(Buffer):
    """Elements in consecutive rows from `_head`, wrapping round at the end."""

    _head = 0

    def put_back(self, elements: Columns) -> None:
        count = len(elements[0])
        self._make_room(count)
        self._write(self._rows(-count, count), elements)
        self._undo_remove(count)

    def _rows(self, offset: int, count: int) -> Rows:
        start = (self._head + offset) % self._room
        if start + count <= self._room:
            return slice(start, start + count)
        return np.arange(start, start + count) % self._room

    def _grow(self, room: int) -> None:
        kept = self._rows(0, self.size) if self.size else slice(0)
        columns = self._larger_columns(room, kept)
        self._columns, self._head, self._room = columns, 0, room

    def _free_row(self) -> int:
        return (self._head + self.size) % self._room

    def _free_rows(self, count: int) -> Rows:
        return self._rows(self.size, count)

    def _remove_one(self) -> int:
        row = self._head
        self._head, self.size = (row + 1) % self._room, self.size - 1
        return row

    def _remove(self, count: int) -> Rows:
        rows = self._rows(0, count)
        self._head, self.size = (self._head + count) % self._room, self.size - count
        return rows

    def _undo_remove(self, count: int) -> None:
        self._head, self.size = (self._head - count) % self._room, self.size + count
