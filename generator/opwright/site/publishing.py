"""Puts a built site in its folder. Only files that opwright put there ever change."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..diagnostics import UserError
from ..write.manifest import SITE
from ..write.writer import write_files


def check_destination(site: Path, sources: Iterable[Path]) -> None:
    for source in sources:
        if site.resolve().is_relative_to(source.resolve()):
            message = f"the site can't be inside {source}, which it is built from"
            raise UserError.at(site, "site-folder", message)
    if site.exists() and not site.is_dir():
        raise UserError.at(site, "site-folder", "this is a file, not a folder")
    if not (site / SITE.name).is_file() and any(site.glob("[!.]*")):
        message = (
            "opwright didn't write this folder; empty it, or choose another --site"
        )
        raise UserError.at(site, "site-folder", message)


def publish(built: Path, site: Path) -> None:
    files = {}
    for file in sorted(filter(Path.is_file, built.rglob("*"))):
        name = os.fsencode(file.relative_to(built).as_posix())
        files[name.decode(errors="surrogateescape")] = file.read_bytes()
    write_files(site, files, SITE)
