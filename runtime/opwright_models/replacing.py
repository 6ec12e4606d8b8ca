"""Replaces a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from opwright_graphdef.files import FileAccessError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` if the block succeeds."""
    target = Path(os.path.realpath(path))  # a link keeps pointing at the new content
    draft = target.parent / f".opwright-{secrets.token_hex(8)}"
    try:
        if target.exists() and not target.is_file():
            raise OSError("it is not a regular file")
        file = draft.open("xb")
        try:
            with file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        reason = error.strerror or error
        raise FileAccessError(f"can't be written: {reason}", path) from error
