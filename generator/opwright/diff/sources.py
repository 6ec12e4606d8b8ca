"""Loads one side of a comparison, from a folder or from a git revision."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

from ..config import Config
from ..diagnostics import Diagnostic, UserError
from ..spec.loader import load_specs
from .git import Revision
from .libraries import compare_libraries
from .parameters import Operators


def compare_sources(
    old: str, new: str, config: Config, operators: Operators
) -> list[Diagnostic]:
    with tempfile.TemporaryDirectory(prefix="opwright-") as scratch:
        sides = [_Source(old, Path(scratch, "old")), _Source(new, Path(scratch, "new"))]
        libraries, problems = [], []
        for side in sides:
            try:
                libraries.append(load_specs(side.fetch(config)))
            except UserError as error:
                problems += [side.relocate(p, True) for p in error.diagnostics]
    if problems:
        raise UserError(problems)
    changes = compare_libraries(libraries[0], libraries[1], config, operators)
    return [sides[0].relocate(sides[1].relocate(item)) for item in changes]


class _Source:
    def __init__(self, source: str, scratch: Path) -> None:
        self._source = source
        self._scratch = scratch
        self._revision: Revision | None = None

    def fetch(self, config: Config) -> Path:
        if os.path.exists(self._source):
            return Path(self._source)
        self._revision = Revision(self._source, config.specs)
        self._revision.export(self._scratch)
        return self._scratch

    def relocate(self, item: Diagnostic, with_revision: bool = False) -> Diagnostic:
        """`item` with its paths in a checkout, in place of those in the scratch folder."""
        if self._revision is None:
            return item
        folder = self._revision.label if with_revision else self._revision.folder
        paths = str(self._scratch), str(folder)
        position = item.position._replace(file=item.position.file.replace(*paths))
        return replace(item, position=position, message=item.message.replace(*paths))
