"""Finds the spec files in a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from ..diagnostics import UserError

SUFFIXES = (".yaml", ".yml")


def find_files(root: Path) -> list[Path]:
    if root.is_file():
        return [root]
    if not root.is_dir():
        raise UserError.at(root, "no-specs", "there is no such folder")
    return sorted(_walk(root, frozenset()), key=lambda path: path.as_posix())


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    real = folder.resolve()
    if real in above:
        return  # a link back up
    for entry in os.scandir(folder):
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from _walk(folder / entry.name, above | {real})
        elif entry.name.lower().endswith(SUFFIXES):
            yield folder / entry.name
