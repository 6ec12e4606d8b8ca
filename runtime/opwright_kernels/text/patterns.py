"""Regular expressions, in the part of RE2's syntax that never backtracks.

Python's `re` runs them. With groups or more repeats it could take exponential time.
"""

import re
from functools import lru_cache

from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import InvalidArgumentError, UnimplementedError

from .strings import each

_ESCAPE = r"\\[dswfnrt -/:-@\[-`{-~]"
_MEMBER = rf"{_ESCAPE}|(?!\[:)[^\\\]]"
_RANGE = re.compile(rf"({_MEMBER})(?:-({_MEMBER}))?")
_ATOM = re.compile(rf"\[(\^?+)((?:{_MEMBER})++)\]|{_ESCAPE}|[^\\\[()*+?{{|^$]")
_PATTERN = re.compile(rf"(?:{_ATOM.pattern})++\+?")
_NOT_A_STRAY_BYTE = "(?![\udc80-\udcff])"


def replace(input: Array, *, pattern: str, rewrite: str, replace_global: bool) -> Array:
    compiled, count = _compiled(pattern), int(not replace_global)
    if not re.fullmatch(r"(?:[^\\]|\\[0\\])*+", rewrite):
        raise InvalidArgumentError(
            f"a backslash in rewrite must come before 0 or another, got {rewrite!r}"
        )
    template = re.sub(r"\\.", lambda m: r"\g<0>" if m[0] == r"\0" else m[0], rewrite)

    def replaced(text: bytes) -> bytes:
        result = compiled.sub(template, text.decode(errors="surrogateescape"), count)
        return result.encode(errors="surrogateescape")

    return each(replaced, input)


@lru_cache(maxsize=64)
def _compiled(pattern: str) -> re.Pattern[str]:
    if not _PATTERN.fullmatch(pattern):
        raise UnimplementedError(
            "pattern must be a row of characters and classes, with at most a + at its "
            f"end, got {pattern!r}"
        )
    try:
        return re.compile(_ATOM.sub(_translated, pattern), re.ASCII)
    except re.error as error:
        raise InvalidArgumentError(
            f"pattern {pattern!r} is wrong: {error.msg}"
        ) from None


def _translated(atom: re.Match[str]) -> str:
    if atom[0] == ".":
        return f"(?:{_NOT_A_STRAY_BYTE}.)"
    ranges = _RANGE.findall(atom[2]) if atom[2] else [(atom[0], "")]
    members = ("-".join(_member(end) for end in ends if end) for ends in ranges)
    return f"(?:{_NOT_A_STRAY_BYTE}[{atom[1] or ''}{''.join(members)}])"


def _member(text: str) -> str:
    if text == r"\s":  # Python's has the vertical tab too
        return r"\t\n\f\r "
    return text if len(text) > 1 else re.escape(text)
