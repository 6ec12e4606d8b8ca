"""Parses a table's entries from a text file, as InitializeTableFromTextFileV2 does."""

import codecs
import io
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from opwright_graphdef import MalformedFileError
from opwright_kernels.tables.hash_tables import static_entries
from opwright_runtime import Node
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import FailedPreconditionError, InvalidArgumentError

from ..stored import stored_attr
from .assets import Assets

TEXT_INITIALIZER = "InitializeTableFromTextFileV2"

_LINE_NUMBER, _WHOLE_LINE = -1, -2
_BYTES_PER_ENTRY = 16  # a key and a value, beyond their texts
_INTEGER = re.compile(rb"\s*[-+]?[0-9]{1,100}\s*")
_HEXADECIMAL = re.compile(rb"\s*[-+]?0[xX]")


def read_vocabulary(
    node: Node, filename: Array, assets: Assets, key_dtype: str, value_dtype: str
) -> dict[Any, Any]:
    """The entries that a node with this input gives a table of these dtypes."""
    delimiter = stored_attr(node, "delimiter", "string", "\t")
    delimiter = delimiter.encode(errors="surrogateescape")
    if len(delimiter) != 1:
        raise InvalidArgumentError("the delimiter must be one byte")
    key = _field_reader(node, "key", key_dtype, delimiter)
    value = _field_reader(node, "value", value_dtype, delimiter)
    path = assets.locate(filename)
    data = assets.read(path)
    assets.charge(data.count(b"\n") * _BYTES_PER_ENTRY, f"the table from {path}")
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        warnings.warn(
            f"{path}: the file starts with a byte order mark, "
            "which is part of its first line, as in TensorFlow",
            stacklevel=1,
        )

    def pairs() -> Iterator[tuple[Any, Any]]:
        wanted = stored_attr(node, "vocab_size", "int", -1)
        for number, line in _lines(data, wanted, path):
            try:
                yield key(number, line), value(number, line)
            except ValueError as error:
                raise MalformedFileError(str(error), path, number + 1, 1) from None

    try:
        return static_entries(pairs())
    except FailedPreconditionError as error:
        raise MalformedFileError(error.message, path) from None


def _lines(data: bytes, wanted: int, path: Path) -> Iterator[tuple[int, bytes]]:
    """The first `wanted` lines, or all if that is -1, numbered from 0."""
    lines = (line for line in io.BytesIO(data) if line != b"\r")
    count = 0
    for count, line in enumerate(islice(lines, wanted if wanted >= 0 else None), 1):
        if not (text := line.removesuffix(b"\n").removesuffix(b"\r")):
            raise MalformedFileError(
                "a vocabulary can't have an empty line", path, count, 1
            )
        yield count - 1, text
    if count < max(wanted, 1):
        reason = f"the vocabulary has {count:,} lines, and needs {max(wanted, 1):,}"
        raise MalformedFileError(reason, path)


def _field_reader(
    node: Node, part: str, dtype: str, delimiter: bytes
) -> Callable[[int, bytes], Any]:
    """Gives the key or the value of a line, from its number and text."""
    index = stored_attr(node, f"{part}_index", "int", _WHOLE_LINE)
    offset = stored_attr(node, "offset", "int", 0)
    if index == _LINE_NUMBER and dtype == "int64":
        return lambda number, line: number + offset
    parsers: dict[str, Callable[[bytes], Any]] = {
        "string": bytes,
        # TensorFlow adds the offset to a parsed int32, but not to an int64.
        "int32": partial(_integer, 32, offset),
        "int64": partial(_integer, 64, 0),
    }
    if index >= 0:
        parsers |= {"float32": _float, "float64": _float}
    if dtype not in parsers or not (index >= 0 or index == _WHOLE_LINE):
        raise InvalidArgumentError(f"a {part}_index of {index} can't give {dtype}")
    parse = parsers[dtype]

    def column(number: int, line: bytes) -> Any:
        columns = line.split(delimiter)
        if index >= len(columns):
            raise ValueError(f"the line has {len(columns)} of {index + 1} columns")
        return parse(columns[index])

    return column if index >= 0 else lambda number, line: parse(line)


def _integer(bits: int, offset: int, text: bytes) -> int:
    limit = 1 << (bits - 1)
    if not _INTEGER.fullmatch(text) or not -limit <= int(text) + offset < limit:
        raise ValueError(f"{text[:40]!r} is not an int{bits}")
    return int(text) + offset


def _float(text: bytes) -> float:
    if b"_" not in text:
        with suppress(ValueError, OverflowError):
            is_hexadecimal = _HEXADECIMAL.match(text)
            return float.fromhex(text.decode()) if is_hexadecimal else float(text)
    raise ValueError(f"{text[:40]!r} is not a number")
