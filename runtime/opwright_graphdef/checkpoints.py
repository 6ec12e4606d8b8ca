"""Reads a checkpoint: `PREFIX.index`, and the shards `PREFIX.data-00000-of-00002`...

The index maps each tensor's name to its dtype, shape, place in a shard and checksum.
A tensor that was saved in slices lists them, and each has an entry of its own.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from google.protobuf.message import DecodeError

from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.arrays.immutable import seal
from opwright_runtime.errors import InvalidArgumentError, ResourceExhaustedError

from .checksums import masked_crc32c
from .files import MalformedFileError, read_bytes, reading
from .messages import BundleEntryProto, BundleHeaderProto, Message
from .sorted_tables import Cursor, read_table
from .tensor_values import MAX_TENSOR_BYTES, dtype_name, read_shape

_VERSION = 1


Box: TypeAlias = tuple[range, ...]
"""The indices that a slice covers along each axis."""


class StoredTensor(NamedTuple):
    shape: tuple[int, ...]
    parts: dict[Box, Array]
    """They needn't cover it all, as when only one slice of a variable is trained."""

    def read(self, box: Box | None = None) -> Array:
        """A slice, or else the whole. ValueError if some of it isn't stored."""
        box = tuple(map(range, self.shape)) if box is None else box
        if box in self.parts:
            return self.parts[box]
        shape, arrays = tuple(map(len, box)), [*self.parts.values()]
        if math.prod(shape) > sum(array.size for array in arrays):
            raise ValueError
        result, is_filled = np.empty(shape, arrays[0].dtype), np.zeros(shape, bool)
        for held, array in self.parts.items():
            target = _overlap(box, held)
            result[target], is_filled[target] = array[_overlap(held, box)], True
        if not is_filled.all():
            raise ValueError
        return seal(result)


def _overlap(box: Box, other: Box) -> tuple[slice, ...]:
    """The part of `box` that lies in `other`, counted from its own corner."""
    pairs = zip(box, other, strict=True)
    return tuple(
        slice(max(b.start - a.start, 0), max(b.stop - a.start, 0)) for a, b in pairs
    )


def index_of(prefix: Path) -> Path:
    return prefix.with_name(f"{prefix.name}.index")


def read_checkpoint(
    prefix: Path, max_bytes: int = MAX_TENSOR_BYTES
) -> dict[bytes, StoredTensor]:
    """Every tensor but those of handles, read-only and checked against its checksum."""
    return _Checkpoint(prefix).read(max_bytes)


class _Checkpoint:
    def __init__(self, prefix: Path) -> None:
        self._prefix, self._index = prefix, index_of(prefix)
        data = read_bytes(self._index)
        with self._blaming_the_index():
            table = read_table(data)
            if b"" not in table:
                raise ValueError("it has no header")
            header = BundleHeaderProto.FromString(table.pop(b""))
            self._entries = {
                k: BundleEntryProto.FromString(v) for k, v in table.items()
            }
        if header.endianness or header.version.min_consumer > _VERSION:
            reason = "big-endian" if header.endianness else "of a later format"
            raise MalformedFileError(f"the checkpoint is {reason}", self._index)
        self._shards = header.num_shards

    def read(self, max_bytes: int) -> dict[bytes, StoredTensor]:
        with self._blaming_the_index():
            wanted = {
                name: dict(self._parts(name, entry))
                for name, entry in self._entries.items()
                if name[0] and dtypes.kind_of(dtype_name(entry.dtype)) != "opaque"
            }
            size = sum(
                max(part.size, math.prod(_shape(part)) * _dtype(part).itemsize)
                for parts in wanted.values()
                for part in parts.values()
            )
            if size > max_bytes:
                raise ResourceExhaustedError(
                    f"{self._index}: it declares tensors of {size:,} bytes, which is "
                    "too large: the limit for all of a graph's tensors is 2 GiB"
                )
            for number in range(self._shards):
                with reading(self._shard(number)):
                    self._shard(number).stat()
            return {
                name: StoredTensor(
                    _shape(self._entries[name]),
                    {box: self._stored(name, part) for box, part in parts.items()},
                )
                for name, parts in wanted.items()
            }

    @contextmanager
    def _blaming_the_index(self) -> Iterator[None]:
        try:
            yield
        except MalformedFileError:
            raise
        except (ValueError, DecodeError) as error:
            reason = f"the checkpoint's index is truncated or altered: {error}"
            raise MalformedFileError(reason, self._index) from None

    def _shard(self, number: int) -> Path:
        if not 0 <= number < self._shards:
            raise ValueError(f"it names shard {number} of {self._shards}")
        name = f"{self._prefix.name}.data-{number:05}-of-{self._shards:05}"
        return self._prefix.with_name(name)

    def _parts(self, name: bytes, entry: Message) -> Iterator[tuple[Box, Message]]:
        """Each stored part of a tensor: where it goes, and its entry."""
        shape = _shape(entry)
        if not entry.slices:
            yield tuple(map(range, shape)), entry
        for piece in entry.slices:
            extents = [
                (axis.start, axis.length if axis.HasField("length") else -1)
                for axis in piece.extent
            ]
            box = tuple(
                range(size) if length < 0 else range(start, start + length)
                for (start, length), size in zip(extents, shape, strict=True)
            )
            part = self._entries.get(_slice_key(name, extents))
            form = (tuple(map(len, box)), entry.dtype)
            if part is None or (_shape(part), part.dtype) != form:
                raise ValueError(f"a slice of {_label(name)} is missing or doesn't fit")
            yield box, part

    def _stored(self, name: bytes, entry: Message) -> Array:
        shape, dtype, path = _shape(entry), _dtype(entry), self._shard(entry.shard_id)
        count = math.prod(shape)
        if min(entry.offset, entry.size) < 0 or (
            not dtype.hasobject and entry.size != count * dtype.itemsize
        ):
            raise ValueError(f"the size of {_label(name)} doesn't fit its shape")
        with reading(path), path.open("rb") as file:
            end, size = entry.offset + entry.size, path.stat().st_size
            if end > size:
                reason = (
                    f"the shard is truncated: it has {size:,} bytes, "
                    f"and {_label(name)} ends at {end:,}"
                )
                raise MalformedFileError(reason, path)
            file.seek(entry.offset)
            data = file.read(entry.size)
        try:
            if dtype.hasobject:
                values, data = _strings(data, count)
            else:
                values = np.frombuffer(data, dtype)
            if masked_crc32c(data) != entry.crc32c:
                raise ValueError
        except (ValueError, OverflowError):
            reason = f"the shard is altered: {_label(name)} doesn't match its checksum"
            raise MalformedFileError(reason, path) from None
        return seal(values.reshape(shape))


def _label(name: bytes) -> str:
    return repr(name.decode(errors="replace"))


def _dtype(entry: Message) -> np.dtype[np.generic]:
    return dtypes.to_numpy(dtype_name(entry.dtype))


def _shape(entry: Message) -> tuple[int, ...]:
    shape = read_shape(entry.shape)
    if shape is None or None in shape:
        raise InvalidArgumentError("a tensor's shape is unknown")
    return tuple(size or 0 for size in shape)


def _strings(data: bytes, count: int) -> tuple[Array, bytes]:
    """The strings, and what their checksum covers: there, each length has four bytes.

    A shard holds every length, then a checksum of those, then every text.
    """
    cursor = Cursor(data)
    lengths = [cursor.varint() for _ in range(count)]
    checksum, texts = cursor.take(4), [cursor.take(length) for length in lengths]
    covered = b"".join([np.array(lengths, "<u4").tobytes(), checksum, *texts])
    return np.array(texts, object), covered


def _slice_key(name: bytes, extents: list[tuple[int, int]]) -> bytes:
    """A zero, the name, the rank and each start and length, coded to sort in order."""
    escapes = {0: b"\0\xff", 0xFF: b"\xff\0"}
    text = b"".join(escapes.get(byte, bytes([byte])) for byte in name)
    rank = bytes([1, len(extents)]) if extents else b"\0"
    numbers = (_ordered(number) for extent in extents for number in extent)
    return b"".join([b"\0", text, b"\0\1", rank, *numbers])


def _ordered(number: int) -> bytes:
    """Two's complement, with one leading bit flipped for each byte."""
    size = max(number, ~number).bit_length() // 7 + 1
    flipped = (2**size - 1) << 7 * size
    return int(number % 256**size ^ flipped).to_bytes(size, "big")
