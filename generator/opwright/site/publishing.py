"""Puts a built site in its folder. Only files that opwright put there ever change."""

import os
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from ..diagnostics import UserError
from ..resolve.marker import MARKER
from ..write.transaction import Transaction, remove_if_empty, remove_leftovers

LIST = ".opwright-site"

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
    for folder in {Path(name).parent for name in (LIST, *old)}:
        remove_leftovers(site / folder)
    files = [(site / name, (built / name).read_bytes()) for name in sorted(new)]
    stale = [(site / name, None) for name in old - new if (site / name).is_file()]
    with Transaction() as transaction:
        # After a killed run, the next one knows the files of both.
        transaction.change([(site / LIST, _list(old | new))])
        transaction.change([*files, *stale, (site / LIST, _list(new))])
    for name in old - new:
        for folder in Path(name).parents[:-1]:
            remove_if_empty(site / folder)


def _check_free(site: Path, name: str) -> None:
    folders = (site / folder for folder in Path(name).parents[:-1])
    for path in (site / name, *(folder for folder in folders if not folder.is_dir())):
        if os.path.lexists(path):
            message = (
                "the site needs this path, but opwright didn't write what is there"
            )
            raise UserError.at(path, "site-folder", message)


def _read_list(site: Path) -> set[str]:
    if not (site / LIST).is_file():
        return set()
    names = (site / LIST).read_text(encoding="utf-8", errors="replace").split("\n")[1:]
    # Windows' rules are the wider ones: both kinds of slash, and drives.
    paths = {name: PureWindowsPath(name) for name in names if name}
    return {
        n for n, path in paths.items() if not path.anchor and ".." not in path.parts
    }


def _list(names: set[str]) -> bytes:
    return "\n".join([_HEADER, *sorted(names), ""]).encode()
