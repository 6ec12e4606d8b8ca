"""Reads a message from a binary or text file."""

import os
import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from google.protobuf import text_format
from google.protobuf.message import DecodeError, EncodeError

from opwright_runtime.errors import (
    InvalidArgumentError,
    NotFoundError,
    OpError,
    ResourceExhaustedError,
)

from .messages import Message

PathLike: TypeAlias = str | os.PathLike[str]

MAX_FILE_BYTES = 2**31 - 1
"""The protobuf format's own limit."""

# The tags and short lengths that open any binary message include these; text has none.
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_SNIFFED_BYTES = 4096


class FileAccessError(OpError, OSError):
    """The system refused to read or write a file."""

    def __init__(self, reason: str, path: PathLike = "") -> None:
        super().__init__(f"{path}: {reason}" if path else reason)
        self.strerror = reason
        self.filename = os.fspath(path)


class MissingFileError(FileAccessError, NotFoundError, FileNotFoundError):
    """There is no file at a path."""


class MalformedFileError(InvalidArgumentError):
    """A file doesn't hold what it should. A text file's error has a position."""

    def __init__(
        self, reason: str, path: PathLike = "", line: int = 0, column: int = 0
    ) -> None:
        position = f":{line}:{column}" if line else ""
        super().__init__(f"{path}{position}: {reason}" if path else reason)
        self.reason = reason
        self.path = path
        self.line = line
        self.column = column


def read_message(path: PathLike, message_class: Any) -> Message:
    """The message in a binary or text file, whatever the file's name."""
    return parse_message(read_bytes(path), message_class, path)


def read_bytes(path: PathLike) -> bytes:
    """A file's content, if a message could be that large."""
    with reading(path):
        if (size := os.stat(path).st_size) > MAX_FILE_BYTES:
            raise ResourceExhaustedError(
                f"{path}: the file has {size:,} bytes; the limit is 2 GiB"
            )
        return Path(path).read_bytes()


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Name the file in the system's refusal to read it."""
    try:
        yield
    except FileNotFoundError:
        raise MissingFileError("there is no such file", path) from None
    except OSError as error:
        raise FileAccessError(f"can't be read: {error.strerror}", path) from error


def parse_message(
    data: bytes | str, message_class: Any, path: PathLike, skip_unknown: bool = False
) -> Message:
    """The message in a file's content. `path` is for errors.

    `skip_unknown` lets text have fields that the schema lacks, as binary files may.
    """
    kind = message_class.DESCRIPTOR.name
    try:
        if isinstance(data, bytes) and _CONTROL_BYTE.search(data, 0, _SNIFFED_BYTES):
            return message_class.FromString(data)
        text = data if isinstance(data, str) else data.decode("utf-8-sig")
        return _parse_text(text, message_class, path, skip_unknown)
    except (DecodeError, UnicodeDecodeError):
        raise MalformedFileError(
            f"not a binary or UTF-8 text {kind}: the file is truncated, "
            "corrupt or of another format",
            path,
        ) from None


def _parse_text(
    text: str, message_class: Any, path: PathLike, skip_unknown: bool
) -> Message:
    kind = message_class.DESCRIPTOR.name
    try:
        message = text_format.Parse(
            text, message_class(), allow_unknown_field=skip_unknown
        )
        # Only the binary form limits nesting, and what loads must also save.
        return message_class.FromString(message.SerializeToString())
    except text_format.ParseError as error:
        # The library's message repeats the position, and quotes a line of any length.
        cause = re.sub(r"(?s)^\d+:\d+ : ('.*?': )?", "", str(error))
        reason = f"not a valid text {kind}: {textwrap.shorten(cause[:1000], 200)}"
        line, column = error.GetLine() or 0, error.GetColumn() or 1
        raise MalformedFileError(reason, path, line, column) from None
    except (RecursionError, DecodeError, EncodeError):
        raise MalformedFileError("messages nest more than 100 deep", path) from None
    except ValueError as error:
        raise MalformedFileError(f"not a valid text {kind}: {error}", path) from None
