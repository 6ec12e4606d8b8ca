"""Short digests, by which a run tells whether a file has changed."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress

_MAX_READ_BYTES = 32 << 20  # more than a spec, a template or a picture may have


def digest(*parts: str | bytes) -> str:
    found = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        found.update(b"%d:" % len(data))
        found.update(data)
    return found.hexdigest()[:16]


def content_digest(file: str | os.PathLike[str]) -> str:
    """Empty if it is no file that can be read."""
    with suppress(OSError):
        if (content := _read(file)) is not None:
            return digest(content)
    return ""


class Consulted(dict[str, str]):
    """The state of each file that a run looked for, by its path.

    A state is a digest of the very bytes that the run got, and of where they really
    were. So an edit that is undone before the run ends still shows.
    """

    def read(self, file: str) -> bytes | None:
        """The file's content, or None if there is no such file."""
        content = _read(file)
        state = "" if content is None else digest(content, os.path.realpath(file))
        self.merge({file: state})
        return content

    def merge(self, states: Mapping[str, str]) -> None:
        for file, state in states.items():
            if self.setdefault(file, state) != state:
                self[file] = "changed during the run"

    def is_current(self) -> bool:
        now = Consulted()
        with suppress(OSError):
            for file in self:
                now.read(file)
        return now == self


def _read(file: str | os.PathLike[str]) -> bytes | None:
    if not os.path.isfile(file) or os.path.getsize(file) > _MAX_READ_BYTES:
        return None
    with open(file, "rb", buffering=0) as stream:
        return stream.readall()
