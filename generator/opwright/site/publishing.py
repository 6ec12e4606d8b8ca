"""Puts a built site in its folder. Only files that opwright put there ever change."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from ..diagnostics import UserError
from ..resolve.library import MARKER

LIST = ".opwright-site"

_INCOMING = ".opwright-incoming"
_HEADER = f"# {MARKER}: the files of this site."


def check_destination(site: Path, sources: Iterable[Path]) -> None:
    for source in sources:
        if site.resolve().is_relative_to(source.resolve()):
            message = f"the site can't be inside {source}, which it is built from"
            raise UserError.at(site, "site-folder", message)
    if site.exists() and not site.is_dir():
        raise UserError.at(site, "site-folder", "this is a file, not a folder")
    if not (site / LIST).is_file() and any(site.glob("[!.]*")):
        message = (
            "opwright didn't write this folder; empty it, or choose another --site"
        )
        raise UserError.at(site, "site-folder", message)


def publish(built: Path, site: Path) -> None:
    new = {f.relative_to(built).as_posix() for f in built.rglob("*") if f.is_file()}
    old = _read_list(site)
    for name in sorted(new - old):
        _check_free(site, name)
    incoming = site / _INCOMING
    try:
        # Copied first, so that a full disk fails before any old file has changed.
        shutil.copytree(built, incoming, dirs_exist_ok=True)
        # After a killed run, the next one knows the files of both.
        _write_list(site, old | new)
        for name in new:
            (site / name).parent.mkdir(parents=True, exist_ok=True)
            (incoming / name).replace(site / name)
        for name in old - new:
            _remove(site, name)
        _write_list(site, new)
    finally:
        shutil.rmtree(incoming, ignore_errors=True)


def _check_free(site: Path, name: str) -> None:
    folders = (site / folder for folder in Path(name).parents[:-1])
    for path in (site / name, *(folder for folder in folders if not folder.is_dir())):
        if os.path.lexists(path):
            message = (
                "the site needs this path, but opwright didn't write what is there"
            )
            raise UserError.at(path, "site-folder", message)


def _remove(site: Path, name: str) -> None:
    (site / name).unlink(missing_ok=True)
    with suppress(OSError):
        for folder in Path(name).parents[:-1]:
            (site / folder).rmdir()


def _read_list(site: Path) -> set[str]:
    if not (site / LIST).is_file():
        return set()
    names = (site / LIST).read_text(encoding="utf-8", errors="replace").split("\n")[1:]
    # Windows' rules are the wider ones: both kinds of slash, and drives.
    paths = {name: PureWindowsPath(name) for name in names if name}
    return {
        n for n, path in paths.items() if not path.anchor and ".." not in path.parts
    }


def _write_list(site: Path, names: set[str]) -> None:
    draft = site / _INCOMING / LIST
    draft.write_text("\n".join([_HEADER, *sorted(names), ""]), encoding="utf-8")
    draft.replace(site / LIST)
