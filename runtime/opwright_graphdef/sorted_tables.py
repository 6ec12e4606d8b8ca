"""Reads the file of sorted keys and values that indexes a checkpoint.

It is LevelDB's table format: checksummed blocks of entries, a block that lists those,
and a footer that locates it. Each function raises ValueError with the damage it finds.
"""

from collections.abc import Iterator

import cramjam

from .checksums import masked_crc32c

_FOOTER_BYTES = 48
_MAGIC = (0xDB4775248B80FB57).to_bytes(8, "little")
_SNAPPY = 1
_MAX_SNAPPY_RATIO = 22  # at best, a copy of 64 bytes is coded in 3
_MAX_KEY_BYTES = 4096


class Cursor:
    """Takes numbers and bytes from the front of some data."""

    def __init__(self, data: bytes, at: int = 0) -> None:
        self._data, self._at = data, at

    def __bool__(self) -> bool:
        return self._at < len(self._data)

    def take(self, count: int) -> bytes:
        start, self._at = self._at, self._at + count
        if self._at > len(self._data):
            raise ValueError("it ends too early")
        return self._data[start : self._at]

    def fixed(self, count: int) -> int:
        return int.from_bytes(self.take(count), "little")

    def varint(self) -> int:
        number = 0
        for shift in range(0, 64, 7):
            (byte,) = self.take(1)
            number |= (byte & 0x7F) << shift
            if byte < 0x80:
                return number
        raise ValueError("a number has more than 64 bits")


def read_table(data: bytes) -> dict[bytes, bytes]:
    if len(data) < _FOOTER_BYTES or not data.endswith(_MAGIC):
        raise ValueError("it doesn't end as an index does")
    footer = Cursor(data[-_FOOTER_BYTES:])
    _block(data, footer.varint(), footer.varint())  # of metadata, which is unused
    table: dict[bytes, bytes] = {}
    end = 0
    for _, location in _entries(_block(data, footer.varint(), footer.varint())):
        handle = Cursor(location)
        offset, size = handle.varint(), handle.varint()
        if offset < end:
            raise ValueError("its blocks overlap")
        table.update(_entries(_block(data, offset, size)))
        end = offset + size
    return table


def _block(data: bytes, offset: int, size: int) -> bytes:
    cursor = Cursor(data, offset)
    stored = cursor.take(size + 1)
    if masked_crc32c(stored) != cursor.fixed(4):
        raise ValueError("a block's checksum doesn't match")
    if stored[-1] > _SNAPPY:
        raise ValueError("a block is compressed in an unknown way")
    return _decompress(stored[:-1]) if stored[-1] else stored[:-1]


def _entries(block: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each key starts with some of the one before. Offsets for seeking end the block."""
    offsets = int.from_bytes(block[-4:], "little")
    cursor, key = Cursor(block[: -4 * (offsets + 1)]), b""
    while cursor:
        shared, added, size = cursor.varint(), cursor.varint(), cursor.varint()
        if shared + added > _MAX_KEY_BYTES:
            raise ValueError(f"a name has more than {_MAX_KEY_BYTES:,} bytes")
        key = key[:shared] + cursor.take(added)
        yield key, cursor.take(size)


def _decompress(data: bytes) -> bytes:
    """Early versions of TensorFlow compressed blocks with Snappy."""
    try:
        # The declared size is allocated before anything is checked against it.
        if cramjam.snappy.decompress_raw_len(data) > _MAX_SNAPPY_RATIO * len(data):
            raise ValueError("a compressed block declares more than it can hold")
        return bytes(cramjam.snappy.decompress_raw(data))
    except cramjam.DecompressionError as error:
        raise ValueError(f"a block can't be decompressed: {error}") from None
