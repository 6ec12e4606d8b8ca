"""Compares what an output folder holds with what it should hold."""

import os
import stat
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..diagnostics import Diagnostic, Position, UserError
from . import manifest


@dataclass
class Plan:
    out: Path
    listed: dict[str, str]
    """The manifest as it is."""
    wanted: dict[str, str]
    """The manifest as it should be."""
    seals: dict[str, str]
    """Those that it should have. They only save time, so `is_empty` ignores them."""
    create: dict[str, bytes] = field(default_factory=dict)
    update: dict[str, bytes] = field(default_factory=dict)
    remove: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return self.listed == self.wanted and not (self.create or self.update)

    def differences(self) -> list[Diagnostic]:
        """What `generate --check` reports."""
        found = [
            *(
                (path, "missing-output", "has not been generated")
                for path in self.create
            ),
            *(
                (path, "outdated-output", "differs from its spec")
                for path in self.update
            ),
            *((path, "stale-output", "has no spec any more") for path in self.remove),
        ]
        if not found and not self.is_empty:
            found.append((manifest.NAME, "outdated-output", "lists other files"))
        return [
            Diagnostic(
                Position(str(self.out / path)), rule, f"{text}; run `opwright generate`"
            )
            for path, rule, text in found
        ]


def make_plan(out: Path, files: Mapping[str, bytes], seals: Mapping[str, str]) -> Plan:
    """Raises UserError if a file that opwright didn't write is in the way."""
    contents = {_on_disk(path): content for path, content in files.items()}
    in_the_way = _files_where_folders_go(out, contents)
    if not in_the_way:
        wanted = {path: manifest.fingerprint(data) for path, data in contents.items()}
        plan = Plan(
            out, manifest.read(out), wanted, {_on_disk(p): s for p, s in seals.items()}
        )
        in_the_way = [
            path for path, data in contents.items() if not _add(plan, path, data)
        ]
    if in_the_way:
        message = "opwright didn't write this, but needs its place; move it or use another --out"
        raise UserError(
            Diagnostic(Position(str(out / path)), "foreign-file", message)
            for path in in_the_way
        )
    for path in sorted(plan.listed.keys() - plan.wanted.keys()):
        present = _read(out, path)
        if present is not None and manifest.fingerprint(present) == plan.listed[path]:
            plan.remove.append(path)
    return plan


def read_output(out: Path, path: str) -> Iterator[bytes]:
    """What opwright may have written there, as git may have changed the line endings."""
    if (present := _read(out, _on_disk(path))) is not None:
        yield present
        yield present.replace(b"\r\n", b"\n")


def _on_disk(path: str) -> str:
    # Names are UTF-8 on disk too, whatever the locale.
    return os.fsdecode(path.encode())


def _add(plan: Plan, path: str, content: bytes) -> bool:
    """Note what the file needs. False if its place is taken by something foreign."""
    present = _read(plan.out, path)
    if present is None:
        plan.create[path] = content
        return not os.path.lexists(f"{plan.out}/{path}")
    # git may have changed the line endings.
    if present == content or present.replace(b"\r\n", b"\n") == content:
        return True
    plan.update[path] = content
    return path in plan.listed or manifest.has_header(present)


def _read(out: Path, path: str) -> bytes | None:
    """A plain file's content; None for anything else."""
    file = f"{out}/{path}"
    try:
        if not stat.S_ISREG(os.lstat(file).st_mode):
            return None
    except (OSError, ValueError):
        return None
    with open(file, "rb", buffering=0) as stream:
        return stream.readall()


def _files_where_folders_go(out: Path, paths: Mapping[str, bytes]) -> list[str]:
    folders = {Path(folder) for folder in {path.rpartition("/")[0] for path in paths}}
    folders.update(parent for folder in list(folders) for parent in folder.parents)
    return [
        str(folder)
        for folder in folders
        if os.path.lexists(out / folder) and not (out / folder).is_dir()
    ]
