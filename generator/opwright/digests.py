"""Short digests, by which a run tells that something is as it was."""

import hashlib
import os
import stat
from contextlib import suppress

_MAX_READ_BYTES = 32 << 20  # more than a spec or a picture may have


def digest(*parts: str | bytes) -> str:
    found = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        found.update(b"%d:" % len(data))
        found.update(data)
    return found.hexdigest()[:16]


def content_digest(file: str | os.PathLike[str]) -> str:
    """Empty if it is no file that can be read."""
    with suppress(OSError, ValueError):
        status = os.stat(file)
        if status.st_size > _MAX_READ_BYTES:
            return digest(f"{status.st_size} {status.st_mtime_ns}")
        if stat.S_ISREG(status.st_mode):
            with open(file, "rb", buffering=0) as stream:
                return digest(stream.readall())
    return ""


def state_of(file: str | os.PathLike[str]) -> str:
    """Differs once the file comes, goes or changes, or a link on its way does."""
    content = content_digest(file)
    return content and digest(content, os.path.realpath(file))
