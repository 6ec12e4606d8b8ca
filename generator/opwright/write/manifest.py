"""The list of files that opwright wrote into an output folder, and so may change.

A line holds a path. For a file that lacks opwright's header, a tab and a digest follow,
by which a user's replacement of the file can be told from opwright's own.
"""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

from ..resolve.library import MARKER

NAME = ".opwright-manifest"

_HEADER = f"# {MARKER}: the files that it wrote here. Commit this with them.\n"
_HEADER_BYTES = 400


def has_header(content: bytes) -> bool:
    return MARKER.encode() in content[:_HEADER_BYTES]


def fingerprint(content: bytes) -> str:
    if has_header(content):
        return ""
    # git may have changed the line endings.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def read(out: Path) -> dict[str, str]:
    """Each listed file's fingerprint, by path."""
    try:
        text = os.fsdecode((out / NAME).read_bytes())
    except FileNotFoundError:
        return {}
    lines = (line.partition("\t") for line in text.splitlines())
    return {path: digest for path, _, digest in lines if _is_inside(path)}


def _is_inside(path: str) -> bool:
    # Windows' rules are the wider ones: both kinds of slash, and drives.
    parsed = PureWindowsPath(path)
    return (
        len(parsed.parts) > 1
        and not parsed.anchor
        and ".." not in parsed.parts
        and not path.startswith("#")
    )


def dump(entries: Mapping[str, str]) -> bytes:
    lines = (
        f"{path}\t{digest}".rstrip("\t") for path, digest in sorted(entries.items())
    )
    return os.fsencode(_HEADER + "".join(f"{line}\n" for line in lines))
