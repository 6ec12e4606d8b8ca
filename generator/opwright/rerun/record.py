"""What the last run with the same settings read and made, kept in the user's cache.

It holds only digests, and a file is taken from the output folder only if it still has
its own. So a record that is lost, damaged or out of date only costs time.
"""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import platformdirs

from ..config import Config
from ..digests import digest, state_of
from ..write.plan import read_output

_MAX_RECORDS = 64


class Entry(NamedTuple):
    content: str
    """The digest of the file."""
    seal: str = ""
    """As in the manifest."""
    op: str = ""
    """The key of the op from which alone it was made, if there is one."""


@dataclass
class Record:
    setup: str
    specs: str = ""
    consulted: dict[str, str] = field(default_factory=dict)
    """The state of each template and picture that was looked for, by its path."""
    files: dict[str, Entry] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    omissions: list[str] = field(default_factory=list)

    def intact_files(self, out: Path) -> dict[str, bytes]:
        """The content of each of its files that `out` still holds."""
        found = {}
        for path, entry in self.files.items():
            for content in read_output(out, path):
                if digest(content) == entry.content:
                    found[path] = content
                    break
        return found


def load(config: Config, setup: str) -> Record:
    """An empty record, unless there is one for this setup whose inputs are the same."""
    with suppress(OSError, ValueError):
        check, _, text = _file(config).read_bytes().partition(b"\n")
        if check.decode() == digest(setup, text):
            record = Record(**json.loads(text))
            record.files = {path: Entry(*e) for path, e in record.files.items()}
            if _are_unchanged(record.consulted):
                return record
    return Record(setup)


def save(config: Config, record: Record) -> None:
    file, text = _file(config), json.dumps(vars(record)).encode()
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(b"%s\n%s" % (digest(record.setup, text).encode(), text))
        for old in sorted(file.parent.iterdir(), key=os.path.getmtime)[:-_MAX_RECORDS]:
            old.unlink()


def _are_unchanged(states: Mapping[str, str]) -> bool:
    return all(state_of(file) == state for file, state in states.items())


def _file(config: Config) -> Path:
    cache = os.environ.get("OPWRIGHT_CACHE_DIR")
    folder = Path(cache or platformdirs.user_cache_dir("opwright"), "opwright-runs")
    return folder / digest(os.getcwd(), repr(config))
