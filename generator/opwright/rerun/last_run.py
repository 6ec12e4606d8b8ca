"""What the last run with the same settings read and made, kept in the user's cache.

It holds only digests, and a file is reused only if it still has its digest. So if this
is lost, damaged or out of date, the next run is slower but no different.
"""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import platformdirs

from ..config import Config
from ..digests import Consulted, digest
from ..write.plan import read_output

_MAX_KEPT_RUNS = 64


class OutputFile(NamedTuple):
    content: str
    """The digest of the file."""
    format_key: str = ""
    """As in the manifest."""
    op_key: str = ""
    """The key of its op, if the file depends on no other."""


@dataclass
class LastRun:
    setup: str
    """The digest of the program, the settings and the list of templates."""
    specs: str = ""
    """The digest of the spec files, as they were loaded."""
    consulted: Consulted = field(default_factory=Consulted)
    """The templates and pictures."""
    files: dict[str, OutputFile] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    omissions: list[str] = field(default_factory=list)
    """The warnings about ops that a target left out."""

    def intact_files(self, out: Path) -> dict[str, bytes]:
        """The content of each of its files that `out` still holds."""
        found = {}
        for path, entry in self.files.items():
            for content in read_output(out, path):
                if digest(content) == entry.content:
                    found[path] = content
                    break
        return found


def load(config: Config, setup: str) -> LastRun:
    """An empty one, unless the last run had this setup, templates and pictures."""
    with suppress(OSError, ValueError):
        check, _, text = _file(config).read_bytes().partition(b"\n")
        if check.decode() == digest(setup, text):
            run = LastRun(**json.loads(text))
            run.files = {path: OutputFile(*e) for path, e in run.files.items()}
            run.consulted = Consulted(run.consulted)
            if run.consulted.is_current():
                return run
    return LastRun(setup)


def save(config: Config, run: LastRun) -> None:
    file, text = _file(config), json.dumps(vars(run)).encode()
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(b"%s\n%s" % (digest(run.setup, text).encode(), text))
        for old in sorted(file.parent.iterdir(), key=os.path.getmtime)[
            :-_MAX_KEPT_RUNS
        ]:
            old.unlink()


def _file(config: Config) -> Path:
    cache = os.environ.get("OPWRIGHT_CACHE_DIR")
    folder = Path(cache or platformdirs.user_cache_dir("opwright"), "opwright-runs")
    return folder / digest(os.getcwd(), repr(config))
