"""Reads the spec files of a git revision.

What the user typed reaches git only on its standard input, so it can't be an option.
"""

import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..diagnostics import UserError
from ..spec.files import SUFFIXES
from ..spec.yaml_reader import MAX_BYTES

_OBJECT = re.compile(rb"([0-9a-f]+) (\w+) (\d+)\n")
_LINK, _SUBMODULE = b"120000", b"160000"


class _Object(NamedTuple):
    id: str
    type: str
    size: int


class Revision:
    """`REV` or `REV:path`. Without a path it stands for `specs`."""

    def __init__(self, text: str, specs: Path) -> None:
        self._text = text
        # A colon in braces, as in main@{2026-01-01 12:00}, belongs to the revision.
        self.name = re.split(r":(?![^{]*\})", text, maxsplit=1)[0]
        path = text[len(self.name) + 1 :]
        self._top = Path.cwd()
        self._top = Path(os.fsdecode(self._git("rev-parse", "--show-toplevel")[:-1]))
        if self.name == text:
            folder = Path(os.path.abspath(specs))
        else:  # as in git, a path starts at the top unless it starts with a dot
            is_relative = path.partition("/")[0] in (".", "..")
            folder = Path(os.path.abspath(path if is_relative else self._top / path))
        if not folder.is_relative_to(self._top):
            raise self._error(f"{folder} is outside the git repository")
        self._path = PurePosixPath(folder.relative_to(self._top).as_posix())
        self.folder = Path(os.path.relpath(folder))
        """Where the specs would be in a checkout."""

    def export(self, target: Path) -> None:
        """Write the revision's specs to `target`, which does not exist yet."""
        tree = self._look_up(f"{self.name}^{{tree}}") if self.name else None
        if tree is None:
            raise self._error(f"there is no such folder or git revision{self._hint()}")
        root = self._follow(tree.id, self._path)
        if root is None:
            raise self._error(f"the revision has no {self._path}; name one as REV:path")
        files = {self._path: root}
        if root.type == "tree":
            target.mkdir()
            files = dict(self._walk(tree.id, self._path, [root.id]))
        for path, item in files.items():
            if item.size > MAX_BYTES:
                where = f"{self.name}:{path}"
                raise UserError.at(where, "limit", "a spec may be at most 1 MiB")
        request = "".join(f"{item.id}\n" for item in files.values())
        data, start = self._git("cat-file", "--batch", request=request), 0
        for path, item in files.items():
            start = data.index(b"\n", start) + 1
            file = target / path.relative_to(self._path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data[start : start + item.size])
            start += item.size + 1

    @property
    def label(self) -> str:
        """The specs as git names them."""
        return f"{self.name}:{self._path}"

    def _hint(self) -> str:
        """Why a revision may be missing from a clone, as it often is in CI."""
        if self.name and self._look_up(f"origin/{self.name}"):
            return f"; did you mean 'origin/{self.name}'?"
        if self._git("rev-parse", "--is-shallow-repository").strip() != b"true":
            return ""
        return (
            "; this clone is shallow, so fetch the revision first "
            "(`git fetch --unshallow`, or `fetch-depth: 0` for actions/checkout)"
        )

    def _walk(
        self, top: str, folder: PurePosixPath, trees: list[str]
    ) -> Iterator[tuple[PurePosixPath, _Object]]:
        listing = self._git("ls-tree", "-r", "-l", "-z", trees[-1])
        for line in listing.split(b"\0")[:-1]:
            facts, _, name = line.partition(b"\t")
            mode, _, key, size = facts.split()
            if any(part[:1] in (b"", b".") for part in re.split(rb"[/\\]", name)):
                continue
            path = folder / os.fsdecode(name)
            if mode == _SUBMODULE:
                raise self._error(f"{path} is a submodule; compare checkouts instead")
            item: _Object | None = _Object(key.decode(), "blob", int(size))
            if mode == _LINK:
                item = self._follow(top, path)
            if item is None:
                raise self._error(f"{path} links to nothing in the revision")
            if item.type == "blob" and path.name.lower().endswith(SUFFIXES):
                yield path, item
            elif item.type == "tree" and item.id not in self._above(top, path, trees):
                yield from self._walk(top, path, [*trees, item.id])

    def _above(self, top: str, link: PurePosixPath, trees: list[str]) -> set[str]:
        """The folders that a link can't lead into without going round in circles."""
        folders = [p for p in link.parents if p.is_relative_to(self._path)]
        return {*trees, *(t.id for p in folders if (t := self._follow(top, p)))}

    def _follow(self, top: str, path: PurePosixPath) -> _Object | None:
        return self._look_up(f"{top}:{'/'.join(path.parts)}")

    def _look_up(self, name: str) -> _Object | None:
        if "\n" in name:
            return None
        arguments = ("cat-file", "--batch-check", "--follow-symlinks")
        found = _OBJECT.fullmatch(self._git(*arguments, request=f"{name}\n"))
        return found and _Object(found[1].decode(), found[2].decode(), int(found[3]))

    def _git(self, *arguments: str, request: str = "") -> bytes:
        try:
            done = subprocess.run(
                ["git", *arguments],
                input=os.fsencode(request),
                capture_output=True,
                cwd=self._top,
            )
        except FileNotFoundError:
            raise self._error(
                "there is no such folder, and git is not installed"
            ) from None
        if done.returncode:
            reason = done.stderr.decode(errors="replace").strip()
            raise self._error(f"there is no such folder, and git says: {reason}")
        return done.stdout

    def _error(self, message: str) -> UserError:
        return UserError.at(self._text, "bad-revision", message)
