"""Changes a set of files wholly or not at all."""

import os
import secrets
import shutil
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

_STAGING = ".opwright-staging"


class Transaction:
    """Leaving the `with` block by an error takes back all that was changed in it.

    New and old content wait in a staging folder beside each file, as any folder may be
    on a file system of its own. So to change a file, or to restore it, is a rename.
    """

    def __init__(self) -> None:
        self._new_folders = ExitStack()
        self._undo = ExitStack()
        self._staging: dict[str, str] = {}
        self._staged = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            if error_type is not None:
                self._undo.close()
        finally:
            for staging in self._staging.values():
                shutil.rmtree(staging, ignore_errors=True)
        if error_type is not None:
            self._new_folders.close()

    def change(self, files: Sequence[tuple[Path, bytes | None]]) -> None:
        """Give each file its content, in order. None removes it."""
        drafts = [None if data is None else self._draft(f, data) for f, data in files]
        for (target, _), draft in zip(files, drafts, strict=True):
            if os.path.exists(target):
                old = self._beside(target)
                shutil.copy2(target, old)
                self._undo.callback(os.replace, old, target)
                if draft is not None:
                    shutil.copymode(target, draft)
            else:
                self._undo.callback(target.unlink, missing_ok=True)
            if draft is None:
                target.unlink()
            else:
                os.replace(draft, target)

    def _draft(self, target: Path, content: bytes) -> str:
        draft = self._beside(target)
        with open(draft, "wb") as stream:
            stream.write(content)
        return draft

    def _beside(self, target: Path) -> str:
        # As text, since pathlib would take longer than the system does.
        folder = os.path.dirname(target)
        if folder not in self._staging:
            make_folder(target.parent, self._new_folders)
            name = f"{_STAGING}-{secrets.token_hex(4)}"
            self._staging[folder] = os.path.join(folder, name)
            os.mkdir(self._staging[folder])
        self._staged += 1
        return f"{self._staging[folder]}/{self._staged}"


def remove_leftovers(folder: Path) -> None:
    """Remove what a killed transaction staged in `folder`."""
    for staging in folder.glob(f"{_STAGING}*"):
        shutil.rmtree(staging, ignore_errors=True)


def make_folder(folder: Path, undo: ExitStack) -> None:
    for missing in reversed([f for f in (folder, *folder.parents) if not f.exists()]):
        missing.mkdir(exist_ok=True)
        undo.callback(remove_if_empty, missing)


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
