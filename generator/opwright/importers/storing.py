"""Puts imported specs into a folder that may hold the user's own work."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..diagnostics import Diagnostic, Position, UserError
from ..progress import track
from ..resolve.file_names import DEVICES
from ..resolve.identifiers import identifier
from ..spec.checking import check_spec
from ..spec.files import find_files
from ..spec.parsing import parse
from ..spec.source import Spec
from ..spec.yaml_reader import MAX_BYTES, parse_document, read_document
from ..write.transaction import Transaction
from .draft import Draft, Key, Registry
from .yaml_writer import to_yaml


@dataclass
class Outcome:
    written: int = 0
    unchanged: int = 0
    kept: int = 0
    warnings: list[Diagnostic] = field(default_factory=list)


def store(registry: Registry, out: Path, force: bool) -> Outcome:
    """Write the specs that `out` lacks, and with `force` those that differ too."""
    if os.path.lexists(out) and not out.is_dir():
        raise UserError.at(out, "not-a-folder", "--out must name a folder")
    paths = _paths([draft.key for draft in registry.drafts], out)
    outcome = Outcome(warnings=list(registry.warnings))
    files, problems = {}, []
    for draft in track(registry.drafts, "Importing"):
        path, data = paths[draft.key], to_yaml(draft.in_order()).encode()
        try:
            spec = _load(data, path)
        except UserError as error:
            problems += [_blame(registry, draft, item) for item in error.diagnostics]
            continue
        if path.exists() and _content(path) == data:
            outcome.unchanged += 1
        elif path.exists() and not force:
            outcome.kept += 1
            message = (
                f"this spec of {draft.name} differs from the registry's, and was kept; "
                "--force overwrites it"
            )
            position = Position(str(path))
            outcome.warnings.append(Diagnostic(position, "edited", message, "warning"))
            continue
        else:
            files[path] = data
        outcome.warnings += [
            spec.problem(at, rule, f"{draft.name}: {message}", severity="warning")
            for at, rule, message in draft.notes
        ]
    if problems:
        raise UserError(problems)
    with Transaction() as transaction:
        # A link stays a link.
        transaction.change([(path.resolve(), data) for path, data in files.items()])
    outcome.written = len(files)
    return outcome


def _load(data: bytes, path: Path) -> Spec:
    problems: list[Diagnostic] = []
    spec = parse(parse_document(data, path, problems), str(path), path.name, problems)
    problems += check_spec(spec)
    if problems:
        raise UserError(problems)
    return spec


def _blame(registry: Registry, draft: Draft, problem: Diagnostic) -> Diagnostic:
    message = f"op {draft.name!r} makes no valid spec: {problem.message}"
    return replace(problem, position=Position(registry.source), message=message)


def _content(path: Path) -> bytes:
    """A file's bytes, apart from what an editor or git changes unasked."""
    with path.open("rb") as stream:
        data = stream.read(MAX_BYTES + 1)
    return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")


def _paths(keys: Collection[Key], out: Path) -> dict[Key, Path]:
    """For each spec, the file that holds it now, or else a free name for one."""
    stems = {key: _stem(key) for key in keys}
    paths, taken = {}, list(DEVICES)
    if out.is_dir():
        paths = _existing(out, {stem: key for key, stem in stems.items()})
        taken += [entry.stem for entry in out.iterdir() if entry.suffix]
        _refuse_mixing(keys, paths)
    folded = {stem.casefold() for stem in taken}
    for key, stem in stems.items():
        if key not in paths:
            while stem.casefold() in folded:
                stem += "_"
            folded.add(stem.casefold())
            paths[key] = out / f"{stem}.yaml"
    return paths


def _stem(key: Key) -> str:
    stem = re.sub(r"[^\0-~]", "_", identifier(key.name))
    return stem if key.since is None else f"{stem}-{key.since}"


def _refuse_mixing(keys: Collection[Key], existing: Mapping[Key, Path]) -> None:
    """A spec without `since` would count as older than all the op's other versions."""
    held = {(key.name, key.since is None): path for key, path in existing.items()}
    for key in keys:
        path = held.get((key.name, key.since is not None))
        if path and key not in existing:
            has, lacks = ("no", "versions") if key.since is not None else ("a", "none")
            message = (
                f"this spec of {key.name} has {has} `since`, and the import has "
                f"{lacks}; import into another folder"
            )
            raise UserError.at(path, "mixed-versions", message)


def _existing(out: Path, keys_by_stem: Mapping[str, Key]) -> dict[Key, Path]:
    found: dict[Key, Path] = {}
    problems = []
    for path in track(find_files(out), "Reading"):
        # A spec in the middle of an edit is known by its file's name.
        key = keys_by_stem.get(path.stem)
        try:
            document = read_document(path, [])
        except UserError as error:
            if key is None and not path.name.startswith("_"):
                why = "can't tell which op this file holds"
                problems += [
                    replace(d, message=f"{why}: {d.message}") for d in error.diagnostics
                ]
        else:
            name, since = document.get("name"), document.get("since")
            if isinstance(name, str) and (since is None or type(since) is int):
                key = Key(name, since)
        if key is not None:
            found.setdefault(key, path)
    if problems:
        raise UserError(problems)
    return found
