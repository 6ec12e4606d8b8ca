"""Array-backed storage for a queue's elements. The queue does the locking."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from opwright_runtime.arrays.dtypes import Array

from .layout import Columns, Layout

Rows: TypeAlias = Array | slice


class Buffer(ABC):
    """Elements in the rows of arrays that double as they fill, up to the capacity.

    A subclass says which rows hold the elements, and which of them leaves next.
    """

    gives_partial_batches = True
    """Whether a waiting batch takes elements as they come, or only all at once."""

    def __init__(self, layout: Layout, capacity: int) -> None:
        self.size = 0
        self._layout = layout
        self._capacity = capacity
        self._room = 0
        self._columns = layout.allocate(0)
        # A vacated row must not keep a string or a boxed array alive.
        self._with_objects = [
            index
            for index, column in enumerate(self._columns)
            if column.dtype.hasobject
        ]

    def put_one(self, element: Sequence[Array]) -> None:
        """Copies in one element, as its caller gave it."""
        if self.size == self._room:
            self._make_room(1)
        row, boxed = self._free_row(), self._layout.boxed
        for index, column in enumerate(self._columns):
            if boxed[index]:
                column[row] = (element[index].copy(),)
            else:
                column[row, ...] = element[index]
        self._admit(1)

    def take_one(self, element: list[Array]) -> None:
        """Moves the next element into an empty list, or nothing on a failure."""
        size = self.size
        try:
            row = self._remove_one()
            for column in self._columns:
                is_boxed = self._layout.boxed[len(element)]
                element.append(column[row][0] if is_boxed else column[row, ...].copy())
        except BaseException:
            element.clear()
            self._undo_remove(size - self.size)
            raise
        for index in self._with_objects:
            self._columns[index][row] = None

    def put(self, elements: Columns) -> None:
        count = len(elements[0])
        self._make_room(count)
        self._write(self._free_rows(count), elements)
        self._admit(count)

    def take(self, count: int, parts: list[Columns]) -> None:
        """Moves the next `count` elements to the end of `parts`, or none on a failure."""
        size = self.size
        try:
            rows = self._remove(count)
            parts += [self._read(rows)]
        except BaseException:
            self._undo_remove(size - self.size)
            raise
        for index in self._with_objects:
            self._columns[index][rows] = None

    @abstractmethod
    def put_back(self, elements: Columns) -> None:
        """Returns elements, given in the order in which they were taken."""

    def _read(self, rows: Rows) -> Columns:
        if isinstance(rows, slice):
            return [column[rows].copy() for column in self._columns]
        return [column.take(rows, axis=0) for column in self._columns]

    def _write(self, rows: Rows, elements: Columns) -> None:
        for column, values in zip(self._columns, elements, strict=True):
            column[rows] = values

    def _make_room(self, count: int) -> None:
        needed = self.size + count
        if needed > self._room:
            self._grow(max(needed, min(2 * self._room, self._capacity)))

    def _larger_columns(self, room: int, kept: Rows) -> Columns:
        """New columns that start with the `kept` rows."""
        columns = self._layout.allocate(room)
        for new, old in zip(columns, self._columns, strict=True):
            values = old[kept]
            new[: len(values)] = values
        return columns

    @abstractmethod
    def _grow(self, room: int) -> None: ...

    @abstractmethod
    def _free_row(self) -> int:
        """Where the next element goes."""

    @abstractmethod
    def _free_rows(self, count: int) -> Rows: ...

    def _admit(self, count: int) -> None:
        """Counts in the elements just written to the free rows."""
        self.size += count

    @abstractmethod
    def _remove_one(self) -> int:
        """Counts out the next element. Its row stays intact until the next put."""

    @abstractmethod
    def _remove(self, count: int) -> Rows: ...

    @abstractmethod
    def _undo_remove(self, count: int) -> None: ...


class ReorderingBuffer(Buffer):
    """Leaves each element in its row, and reorders a list of row numbers instead.

    The first `size` entries of `_order` are the elements' rows, and the rest are free.
    """

    def __init__(self, layout: Layout, capacity: int) -> None:
        super().__init__(layout, capacity)
        self._order: Array = np.empty(0, np.int64)
        self._rows = self._order.data
        """The same memory, in a form that is quicker for one entry at a time."""

    @abstractmethod
    def _move_out(self, count: int) -> None:
        """Lowers `size` by `count`, swapping each leaver to the end as it shrinks."""

    def _grow(self, room: int) -> None:
        columns = self._larger_columns(room, slice(None))
        order = np.concatenate([self._order, np.arange(self._room, room)])
        self._columns, self._order, self._rows = columns, order, order.data
        self._room = room

    def _free_row(self) -> int:
        return self._rows[self.size]

    def _free_rows(self, count: int) -> Rows:
        return self._order[self.size : self.size + count]

    def _remove_one(self) -> int:
        self._move_out(1)
        return self._free_row()

    def _remove(self, count: int) -> Rows:
        self._move_out(count)
        return self._order[self.size : self.size + count][::-1]

    def _undo_remove(self, count: int) -> None:
        self._admit(count)
