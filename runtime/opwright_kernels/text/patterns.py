"""Regular expressions, which RE2 runs in time linear in the text."""

import re
from functools import lru_cache
from typing import Any

import re2

from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import InvalidArgumentError

from .strings import each, encoded


def replace(input: Array, *, pattern: str, rewrite: str, replace_global: bool) -> Array:
    compiled = _compiled(pattern)
    parts = _parts_of(rewrite, compiled.groups)

    # re2's own `sub` follows Python's rules for empty matches and for the rewrite.
    def replaced(text: bytes) -> bytes:
        pieces: list[bytes] = []
        copied = position = 0
        while position <= len(text) and (match := compiled.search(text, position)):
            start, position = match.span()
            if start < position or start > copied or not pieces:
                pieces.append(text[copied:start])
                pieces += [p if type(p) is bytes else match[p] or b"" for p in parts]
                copied = position
            else:  # an empty match can't follow another match directly
                position += _character_length(text[position : position + 4])
            if not replace_global:
                break
        return b"".join(pieces) + text[copied:]

    return each(replaced, input)


@lru_cache(maxsize=64)
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(encoded(pattern), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise InvalidArgumentError(f"pattern {pattern!r} is wrong: {cause}") from None


def _parts_of(rewrite: str, groups: int) -> list[bytes | int]:
    """The pieces of plain text, and the numbers of the groups between them."""
    parts: list[bytes | int] = []
    for piece in filter(None, re.split(rb"(\\.?)", encoded(rewrite))):
        if piece == b"\\\\" or not piece.startswith(b"\\"):
            parts.append(piece.removeprefix(b"\\"))
        elif piece[1:].isdigit() and int(piece[1:]) <= groups:
            parts.append(int(piece[1:]))
        else:
            raise InvalidArgumentError(
                "a backslash in rewrite must come before another, or before the number "
                f"of a group from 0 to {min(groups, 9)}, got {rewrite!r}"
            )
    return parts


def _character_length(text: bytes) -> int:
    """In bytes, of the first character. A byte that isn't UTF-8 counts as one."""
    return len(encoded(text.decode(errors="surrogateescape")[:1])) or 1
