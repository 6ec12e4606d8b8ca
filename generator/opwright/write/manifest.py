"""The list of the files that opwright wrote into a folder, and so may change.

A line holds a path. In an output folder, up to two digests follow it after tabs:

- the fingerprint of a file that lacks opwright's header, which tells opwright's own
  file from a user's replacement of it;
- the format key of a formatted file, which saves formatting it again.

Each line stands alone, so a merge of two manifests says nothing false. A path may have
several lines, one for each content that opwright may have left there.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from ..digests import digest
from ..resolve.marker import MARKER

_HEADER = f"# {MARKER}: "
_HEADER_BYTES = 400
_SETTINGS = "# settings: "
_PLAIN_PATH = re.compile(r"\w+(?:/\w[\w.-]*)+")


class Line(NamedTuple):
    path: str
    fingerprint: str = ""
    format_key: str = ""


class Manifest(NamedTuple):
    """The manifest of one kind of folder."""

    name: str
    title: str
    has_digests: bool
    """If not, whatever is at a listed path is opwright's, and nothing else is."""
    rule: str
    refusal: str
    """The error, under `rule`, for a user's file that is in the way."""

    def has_header(self, content: bytes) -> bool:
        return self.has_digests and MARKER.encode() in content[:_HEADER_BYTES]

    def fingerprint(self, content: bytes) -> str:
        if not self.has_digests or self.has_header(content):
            return ""
        return hashlib.sha256(with_unix_newlines(content)).hexdigest()[:16]

    def content(self, folder: Path) -> bytes:
        try:
            return with_unix_newlines((folder / self.name).read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return b""

    def lines(self, folder: Path) -> list[Line]:
        """Those whose paths stay inside the folder."""
        lines = (
            Line(*text.split("\t")[:3]) if self.has_digests else Line(text)
            for text in os.fsdecode(self.content(folder)).split("\n")
            if _HEADER not in text and not text.startswith(_SETTINGS)
        )
        return [line for line in lines if _is_inside(line.path)]

    def settings(self, folder: Path) -> dict[str, Any]:
        """What the last run recorded. Releases 0.1 and 0.2 recorded nothing."""
        for text in os.fsdecode(self.content(folder)).split("\n"):
            if text.startswith(f"{_SETTINGS}{{"):
                with suppress(ValueError):
                    return dict(json.loads(text.removeprefix(_SETTINGS)))
        return {}

    def dump(self, lines: Iterable[Line], settings: Mapping[str, Any]) -> bytes:
        texts = [_HEADER + self.title]
        if settings:
            texts.append(_SETTINGS + json.dumps(settings))
        texts += ("\t".join(line).rstrip("\t") for line in sorted(lines))
        return os.fsencode("\n".join(texts) + "\n")


OUTPUT = Manifest(
    ".opwright-manifest",
    "the files that it wrote here. Commit this with them.",
    has_digests=True,
    rule="foreign-file",
    refusal="opwright didn't write this, but needs its place; move it or use another --out",
)
SITE = Manifest(
    ".opwright-site",
    "the files of this site.",
    has_digests=False,
    rule="site-folder",
    refusal="the site needs this path, but opwright didn't write what is there",
)


def format_key(formatter: str, source: bytes, content: bytes) -> str:
    """Records that this version of a formatter turns `source` into `content`."""
    return digest(formatter, source, content)


def with_unix_newlines(content: bytes) -> bytes:
    """Undoes what git may do to a file on Windows."""
    return content.replace(b"\r\n", b"\n")


def on_disk(path: str) -> str:
    """The system's name for a generated path, which is UTF-8 in any locale."""
    return os.fsdecode(path.encode(errors="surrogateescape"))


def _is_inside(path: str) -> bool:
    if _PLAIN_PATH.fullmatch(path):  # much quicker than parsing it
        return True
    # Windows' rules are the wider ones: both kinds of slash, and drives.
    parsed = PureWindowsPath(path)
    return bool(parsed.parts) and not parsed.anchor and ".." not in parsed.parts
