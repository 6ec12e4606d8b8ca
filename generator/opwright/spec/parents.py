"""Finds the op or base that a name under `extends` stands for."""

import re
from functools import cache
from typing import NamedTuple

from ..diagnostics import Position, UserError, suggest
from .document import Map

_FIRST = -1
"""In place of the `since` of a spec that has none, which comes before any other."""
_PINNED = re.compile(r"(.+)@([0-9]{1,18})")


class Parent(NamedTuple):
    label: str
    """Its name, with its version if it has one."""
    file: str
    document: Map | None
    """None if the file can't be read."""


class Parents:
    def __init__(self) -> None:
        by_name: dict[str, dict[int, Parent]] = {}
        self._by_name = by_name
        # A renamed base is missed by its whole family, and each search reads all names.
        # It doesn't hold `self`, as that cycle would keep every document in memory.
        self._suggest = cache(lambda name: suggest(name, by_name))

    def add(self, name: str, file: str, document: Map | None) -> None:
        since = _since(document)
        label = name if since == _FIRST else f"{name}@{since}"
        versions = self._by_name.setdefault(name, {})
        versions.setdefault(since, Parent(label, file, document))

    def find(self, written: str, heir: Map, position: Position) -> Parent:
        """`Op@11` is the op as it was at version 11.

        A plain name is the op as it was at the heir's own version, or else its first
        form. The heir's own name is the version before it.
        """
        pinned = None if written in self._by_name else _PINNED.fullmatch(written)
        name = pinned[1] if pinned else written
        if name not in self._by_name:
            message = f"no op or base is named {name!r}{self._suggest(name)}"
            raise UserError.at(position, "unknown-base", message)
        versions, version = self._by_name[name], _since(heir)
        if pinned:
            version = int(pinned[2])
        elif name == heir.get("name") and version != _FIRST:
            version -= 1
        else:
            version = max(version, min(versions))
        if version < min(versions):
            wanted = f"at version {version}" if pinned else "before this version"
            message = f"there is no {name} {wanted}; its first is {min(versions)}"
            raise UserError.at(position, "unknown-base", message)
        return versions[max(since for since in versions if since <= version)]


def _since(document: Map | None) -> int:
    # Anything but a number is left for the model to refuse.
    since = document and document.get("since")
    return since if type(since) is int and since >= 0 else _FIRST
