"""Cuts out of a built-in template's Python the few lines that black may change.

Those templates write black's style, but can't know how long a line will be. They put
each statement on one line, or else each item in its brackets on a line that ends in a
comma. black formats such a line the same wherever it stands, so it can be shown alone.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_WIDTH = 88
_INDENT = "    "
_QUOTES = '"""'
# black may choose other quotes for a string, and drops the sign from 1e+20.
_RESPELT = re.compile(r"['\\]|e\+")
_BRACKETS = {"(": ("f(", ")"), "[": ("x = [", "]"), "{": ("x = {", "}")}
_PARAMETERS = ("def f(", "):", f"{_INDENT}pass")


class Excerpt(NamedTuple):
    """Some lines of a file, as a program of their own."""

    start: int
    stop: int
    source: str
    before: int = 0
    """How many lines of `source` only lead up to them."""
    after: int = 0


class _NotSeparable(Exception):
    pass


def whole(text: str) -> list[Excerpt]:
    return [Excerpt(0, text.count("\n") + 1, text)]


def doubtful(text: str) -> list[Excerpt]:
    """The parts that black may change, or the whole file if they can't be cut out."""
    try:
        return [*_excerpts(text.split("\n"))]
    except _NotSeparable:
        return whole(text)


def splice(text: str, formatted: Sequence[Excerpt]) -> str:
    """`text`, with each excerpt back in its place."""
    lines = text.split("\n")
    for start, stop, source, before, after in reversed(formatted):
        new = source.split("\n")
        lines[start:stop] = new[before : len(new) - after]
    return "\n".join(lines)


def _excerpts(lines: Sequence[str]) -> Iterator[Excerpt]:
    opened: list[str] = []
    stop = 0
    for start, line in enumerate(lines):
        code = line.lstrip()
        if start < stop or not code or code[0] == "#":
            continue
        stop = start + 1
        if code.startswith(_QUOTES):
            if code.count(_QUOTES) == 1:
                stop += 1
                while not lines[stop - 1].endswith(_QUOTES):
                    stop += 1
            if not _is_plain_docstring(lines[start:stop]):
                yield _excerpt(lines, start, stop)
        elif code[-1] in "([{" or code[0] in ")]}":
            is_empty = code[0] in ")]}" and lines[start - 1].endswith(("(", "[", "{"))
            if is_empty or not _is_plain(line):
                raise _NotSeparable
            if code[0] in ")]}":
                opened.pop()
            if code[-1] in "([{":
                opened.append(code)
        elif not _is_plain(line):
            yield _in_context(lines, start, opened[-1] if opened else "")


def _fits(line: str) -> bool:
    # Some characters are two columns wide.
    return len(line) <= _WIDTH and line.isascii()


def _is_plain(line: str) -> bool:
    return _fits(line) and not _RESPELT.search(line)


def _is_plain_docstring(lines: Sequence[str]) -> bool:
    if not all(_fits(line) and "\\" not in line for line in lines):
        return False
    # black moves the later lines left until one of them is under the quotes.
    return len(lines) == 1 or _depth(lines[0]) in map(_depth, filter(None, lines[1:-1]))


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _in_context(lines: Sequence[str], at: int, opener: str) -> Excerpt:
    """`opener` is the line that opens the brackets around this one, if any."""
    line = lines[at]
    if opener:
        if not line.endswith(","):
            raise _NotSeparable
        is_def = opener.startswith("def ")
        head, *tail = _PARAMETERS if is_def else _BRACKETS[opener[-1]]
        return _excerpt(lines, at, at + 1, [head], tail)
    if line.lstrip().startswith("@"):
        return _excerpt(lines, at, at + 1, tail=["def f():", f"{_INDENT}pass"])
    return _excerpt(lines, at, at + 1, tail=[f"{_INDENT}pass"] * line.endswith(":"))


def _excerpt(
    lines: Sequence[str],
    start: int,
    stop: int,
    head: Sequence[str] = (),
    tail: Sequence[str] = (),
) -> Excerpt:
    """The lines between `head` and `tail`, in enough functions to keep their indent."""
    depth = _depth(lines[start]) // len(_INDENT) - len(head)
    before = [f"{_INDENT * level}def f():" for level in range(depth)]
    before += [_INDENT * depth + line for line in head]
    after = [*(_INDENT * depth + line for line in tail), ""]
    source = "\n".join([*before, *lines[start:stop], *after])
    return Excerpt(start, stop, source, len(before), len(after))
