"""What a queue's elements look like, and the form in which they are stored."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np

from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import Dims, Shape, compatible, format_shape

Columns: TypeAlias = list[Array]
"""Elements in stored form: an array per component, with a row per element.

A component of fixed shape is stored densely. Any other is *boxed*: its column holds
objects, each an array in a tuple of one, because numpy would unwrap a bare 0-d array.
"""

_LITERAL_DTYPES = ("int32", "int64", "float32")


class Layout:
    """The dtype and shape of each component of an element."""

    def __init__(self, types: Sequence[str], shapes: Sequence[Shape]) -> None:
        self.types = tuple(types)
        self.shapes = tuple(shapes)
        self.dtypes = [dtypes.to_numpy(name) for name in types]
        self.boxed = [shape is None or None in shape for shape in shapes]
        self.dense = not any(self.boxed)
        self._exact = list(zip(self.dtypes, shapes, strict=True))

    def check_components(self, components: Sequence[Array], batch_axes: int) -> None:
        """Refuses what is not an element or, with one batch axis, a batch of them."""
        found = []
        for array in components:
            found.append((array.dtype, array.shape[batch_axes:]))
        if found == self._exact:
            return
        if len(found) != len(self.types):
            raise InvalidArgumentError(
                f"components must hold one tensor for each of the queue's dtypes "
                f"({', '.join(self.types)}), got {len(found)}"
            )
        for index, (dtype, shape) in enumerate(found):
            if dtype != self.dtypes[index]:
                raise self._wrong_dtype(index, dtypes.name_of(dtype))
            if not compatible(shape, self.shapes[index]):
                given = components[index].shape
                wanted = (*given[:batch_axes], *(self.shapes[index] or ()))
                raise InvalidArgumentError(
                    f"components[{index}] must have shape {format_shape(wanted)}, "
                    f"got {format_shape(given)}"
                )

    def _wrong_dtype(self, index: int, given: str) -> InvalidArgumentError:
        wanted = self.types[index]
        message = f"components[{index}] must be {wanted}, as the queue is, got {given}"
        if given in _LITERAL_DTYPES and dtypes.kind_of(wanted) in ("int", "float"):
            message += (
                "; Python numbers don't adopt a queue's dtype, "
                f"so pass an array such as np.array(value, {wanted!r})"
            )
        return InvalidArgumentError(message)

    def check_types(self, component_types: tuple[str, ...]) -> None:
        if component_types != self.types:
            raise InvalidArgumentError(
                f"component_types must be the queue's, [{', '.join(self.types)}], "
                f"got [{', '.join(component_types)}]"
            )

    def check_batchable(self) -> None:
        if None in self.shapes:
            raise InvalidArgumentError(
                "the queue must be created with shapes to give batches, but has none"
            )

    def allocate(self, rows: int) -> Columns:
        columns = []
        for dtype, shape, boxed in zip(
            self.dtypes, self.shapes, self.boxed, strict=True
        ):
            sizes = () if boxed else _least_sizes(shape or ())
            columns.append(np.empty((rows, *sizes), object if boxed else dtype))
        return columns

    def pack_one(self, element: Sequence[Array]) -> Columns:
        """One element in stored form. Dense columns are views of the arguments."""
        return [
            _box([array], 1) if boxed else array[None]
            for array, boxed in zip(element, self.boxed, strict=True)
        ]

    def pack(self, batch: Sequence[Array]) -> Columns:
        """A batch in stored form. Dense columns are the arguments themselves."""
        if self.dense:
            return list(batch)
        return [
            _box(_rows(array), len(array)) if boxed else array
            for array, boxed in zip(batch, self.boxed, strict=True)
        ]

    def unpack_one(self, columns: Columns) -> list[Array]:
        return [
            column[0][0] if boxed else column[0, ...]
            for column, boxed in zip(columns, self.boxed, strict=True)
        ]

    def unpack(self, columns: Columns) -> list[Array]:
        """The elements as a batch, padded along the sizes that may vary."""
        if self.dense:
            return columns
        return [
            _pad(column, dtype, shape or ()) if boxed else column
            for column, dtype, shape, boxed in zip(
                columns, self.dtypes, self.shapes, self.boxed, strict=True
            )
        ]


def join(parts: Sequence[Columns]) -> Columns:
    """The elements of one or more parts, in order."""
    if len(parts) == 1:
        return parts[0]
    return [np.concatenate(pieces) for pieces in zip(*parts, strict=True)]


def _least_sizes(shape: Dims) -> tuple[int, ...]:
    return tuple(size or 0 for size in shape)


def _rows(array: Array) -> Iterable[Array]:
    return (array[row, ...] for row in range(len(array)))


def _box(arrays: Iterable[Array], count: int) -> Array:
    return np.fromiter(((array.copy(),) for array in arrays), object, count)


def _pad(boxes: Array, dtype: np.dtype[np.generic], shape: Dims) -> Array:
    shapes = [array.shape for (array,) in boxes]
    sizes = map(max, _least_sizes(shape), *shapes) if shapes else _least_sizes(shape)
    try:
        batch: Array = np.zeros((len(boxes), *sizes), dtype)
    except ValueError as error:  # more bytes than numpy can count
        raise MemoryError("the padded batch is too large") from error
    if dtype.kind == "O":
        batch.fill(b"")
    for row, (array,) in enumerate(boxes):
        batch[row][tuple(map(slice, array.shape))] = array
    return batch
