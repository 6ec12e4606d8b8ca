"""The list of files that opwright wrote into an output folder, and so may change.

A line holds a path, and up to two digests after tabs. A file that lacks opwright's
header has a fingerprint, by which a user's replacement of it can be told from
opwright's own. A formatted file has a seal, which spares formatting it again. Each line
stands alone, so a merge can't make one say something false.
"""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PureWindowsPath

from ..digests import digest
from ..resolve.marker import MARKER

NAME = ".opwright-manifest"

_HEADER = f"# {MARKER}: the files that it wrote here. Commit this with them.\n"
_HEADER_BYTES = 400
_PLAIN_PATH = re.compile(r"\w+(?:/\w[\w.-]*)+")


def has_header(content: bytes) -> bool:
    return MARKER.encode() in content[:_HEADER_BYTES]


def fingerprint(content: bytes) -> str:
    if has_header(content):
        return ""
    # git may have changed the line endings.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def seal(formatter: str, source: bytes, content: bytes) -> str:
    """Stands for: this version of a formatter makes `content` of `source`."""
    return digest(formatter, source, content)


def read(out: Path) -> dict[str, str]:
    """Each listed file's fingerprint, by path."""
    return {path: found for path, found, _ in _lines(out) if _is_inside(path)}


def read_seals(out: Path) -> dict[str, str]:
    """By path, as the generator spells it."""
    return {
        os.fsencode(path).decode(errors="replace"): found
        for path, _, found in _lines(out)
        if found
    }


def content(out: Path) -> bytes:
    try:
        # git may have changed the line endings.
        return (out / NAME).read_bytes().replace(b"\r\n", b"\n")
    except (FileNotFoundError, NotADirectoryError):
        return b""


def _lines(out: Path) -> Iterator[list[str]]:
    for line in os.fsdecode(content(out)).splitlines():
        yield f"{line}\t\t".split("\t")[:3]


def _is_inside(path: str) -> bool:
    if _PLAIN_PATH.fullmatch(path):
        return True
    # Windows' rules are the wider ones: both kinds of slash, and drives.
    parsed = PureWindowsPath(path)
    return (
        len(parsed.parts) > 1
        and not parsed.anchor
        and ".." not in parsed.parts
        and not path.startswith("#")
    )


def dump(fingerprints: Mapping[str, str], seals: Mapping[str, str]) -> bytes:
    lines = (
        f"{path}\t{found}\t{seals.get(path, '')}".rstrip("\t")
        for path, found in sorted(fingerprints.items())
    )
    return os.fsencode(_HEADER + "".join(f"{line}\n" for line in lines))
