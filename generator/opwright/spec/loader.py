"""Loads a folder of specs, and finds every mistake in it in one pass."""

import os
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from ..diagnostics import Diagnostic, UserError
from ..digests import digest
from ..progress import track
from .checking import check_spec
from .document import Map, locate
from .examples import FAILING_EXAMPLE, check_examples
from .families import Families, own_part
from .files import find_files
from .gradient_checks import check_gradient, functions_of
from .heirs import Findings
from .memory import Memory
from .parents import Parents
from .parsing import parse
from .source import Spec
from .versions import assign_versions, in_order, ops_at
from .yaml_reader import parse_document, read_source

# After any other mistake an op's dtypes or rules mean nothing, so its examples can't be
# typed.
_HARMLESS_RULES = (
    *("unknown-key", "missing-key", "wrong-value", "unknown-type", "bad-choice"),
    *("bad-default", "bad-name", "bad-role", "bad-positional", "bad-alias"),
    "bad-benchmark",
)


class _File(NamedTuple):
    name: str
    path: str
    document: Map | None


def load_specs(
    root: Path, memory: Memory | None = None, loaded: dict[Path, str] | None = None
) -> list[Spec]:
    """The specs below `root`, by name and age. Raises UserError with every mistake."""
    specs, problems = read_specs(root, memory, loaded)
    # Specs that version 0.1 generated from must still generate, so that is for `check`.
    if any(problem.rule != FAILING_EXAMPLE for problem in problems):
        raise UserError(problems)
    return specs


def read_specs(
    root: Path, memory: Memory | None = None, loaded: dict[Path, str] | None = None
) -> tuple[list[Spec], list[Diagnostic]]:
    """The specs below `root` as far as they can be read, and their mistakes.

    `loaded` gets the digest of the bytes that were read from each file.
    """
    problems: list[Diagnostic] = []
    files = [
        _read(root, path, problems, memory, {} if loaded is None else loaded)
        for path in track(find_files(root), "Reading")
    ]
    families = Families(_parents(files, problems))
    specs, unsound, findings = [], set(), Findings()
    for file in track(files, "Checking"):
        if file.document is None:
            continue
        if _is_base(file):
            problems += _check_part(file, file.document)
            problems += _check_base(file, file.document)
            continue
        try:
            document = families.merge(file.name, file.document)
        except UserError as error:
            findings.add(error.diagnostics, _name(file), file.name)
            problems += _check_part(file, file.document)
            continue
        own: list[Diagnostic] = []
        spec = _checked(file, document, own, memory)
        findings.add(own, _name(file), file.name)
        if spec.lost_names or any(p.rule not in _HARMLESS_RULES for p in own):
            unsound.add(spec.op.name)
        specs.append(spec)
    specs = in_order(specs)
    problems += assign_versions(specs)
    # Examples and formulas call the other ops as those were when the spec came.
    library_at = cache(partial(ops_at, specs))
    functions_at = cache(functions_of(specs, unsound))
    for spec in specs:
        own = [*check_gradient(spec, functions_at(spec.since))]
        own += check_examples(spec, library_at(spec.since), unsound)
        findings.add(own, spec.op.name, spec.file)
    findings.add(problems)
    problems = findings.report()
    if not specs and not problems:
        raise UserError.at(root, "no-specs", "there is no .yaml file with an op here")
    return specs, problems


def _checked(
    file: _File, document: Map, problems: list[Diagnostic], memory: Memory | None
) -> Spec:
    def check() -> Spec:
        spec = parse(document, file.name, file.path, problems)
        problems.extend(check_spec(spec))
        return spec

    if memory is None:
        return check()
    known = memory.recall(("check", file.name), repr(document), check, problems)
    # The checks that involve other specs set the rest, and positions may have moved.
    spec = Spec(known.op, file.name, file.path, document, known.dropped)
    spec.signature, spec.lets = known.signature, known.lets
    return spec


def _check_part(file: _File, document: Map) -> list[Diagnostic]:
    """The mistakes that show in a part of a spec, whatever the rest may add."""
    problems: list[Diagnostic] = []
    parse(own_part(document), file.name, file.path, problems)
    return [problem for problem in problems if problem.rule != "missing-key"]


def _check_base(file: _File, document: Map) -> Iterator[Diagnostic]:
    for key in document.keys() & {"since", "until"}:
        message = f"{key} is not inherited, so it belongs in each op's own spec"
        position = locate(document, file.name, [key], True)
        yield Diagnostic(position, "misplaced-key", message)


def _read(
    root: Path,
    path: Path,
    problems: list[Diagnostic],
    memory: Memory | None,
    loaded: dict[Path, str],
) -> _File:
    relative = "/".join(path.parts[len(root.parts) :]) or path.name
    # The same text under any locale.
    relative = os.fsencode(relative).decode(errors="replace")
    try:
        source = read_source(path)
        loaded[path] = digest(source)
        read = partial(parse_document, source, path, problems)
        document = memory.recall(path, source, read, problems) if memory else read()
        return _File(str(path), relative, document)
    except UserError as error:
        problems += error.diagnostics
        return _File(str(path), relative, None)


def _stem(file: _File) -> str:
    return file.path.rpartition("/")[2].rpartition(".")[0]


def _name(file: _File) -> str:
    name = file.document and file.document.get("name")
    return name if isinstance(name, str) else _stem(file)


def _is_base(file: _File) -> bool:
    return _stem(file).startswith("_") and "name" not in (file.document or ())


def _parents(files: list[_File], problems: list[Diagnostic]) -> Parents:
    parents = Parents()
    first: dict[str, str] = {}
    for file in files:
        name = _name(file)
        if name in first and _is_base(file):
            message = f"base {name} is already defined in {first[name]}"
            problems += UserError.at(file.name, "duplicate-base", message).diagnostics
        first.setdefault(name, file.name)
        parents.add(name, file.name, file.document)
    return parents
