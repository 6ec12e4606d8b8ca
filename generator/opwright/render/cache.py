"""Remembers a formatter's output between runs, keyed on its input."""

import hashlib
import os
import sqlite3
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import platformdirs

_MAX_ENTRIES = 100_000


class FormatCache(AbstractContextManager["FormatCache"]):
    """A cache that can't be read or written only makes the run slower."""

    def __init__(self, formatter: str) -> None:
        self._formatter = formatter
        self._database: sqlite3.Connection | None = None
        folder = os.environ.get("OPWRIGHT_CACHE_DIR")
        path = Path(folder or platformdirs.user_cache_dir("opwright"), "formatted.db")
        with suppress(OSError, sqlite3.Error):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path)
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS files (key UNIQUE, text)"
            )

    def __exit__(self, *_: object) -> None:
        if self._database is not None:
            self._database.close()

    def find(self, sources: Mapping[str, str]) -> dict[str, str]:
        """The formatted text of each source that is known, by path."""
        found = {}
        if self._database is not None:
            with suppress(sqlite3.Error):
                for path, source in sources.items():
                    query = "SELECT text FROM files WHERE key = ?"
                    for (text,) in self._database.execute(
                        query, [self._key(path, source)]
                    ):
                        found[path] = text
        return found

    def store(self, sources: Mapping[str, str], formatted: Mapping[str, str]) -> None:
        if self._database is None:
            return
        rows = (
            (self._key(path, sources[path]), text) for path, text in formatted.items()
        )
        with suppress(sqlite3.Error), self._database as database:
            database.executemany("INSERT OR REPLACE INTO files VALUES (?, ?)", rows)
            database.execute(
                "DELETE FROM files WHERE rowid <= (SELECT max(rowid) FROM files) - ?",
                [_MAX_ENTRIES],
            )

    def _key(self, path: str, source: str) -> bytes:
        kind = path.rpartition(".")[2]
        return hashlib.sha256(f"{self._formatter} {kind}\n{source}".encode()).digest()
