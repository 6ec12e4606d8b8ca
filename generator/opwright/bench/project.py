"""Finds the ops to time, and a package that is up to date with their specs."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from .. import pipeline
from ..config import Config
from ..diagnostics import UserError, suggest
from ..spec.benchmarks import benchmarks_of
from ..spec.draws import example_calls
from ..spec.exports import name_exports
from ..spec.source import Spec
from ..spec.versions import describe, ops_at, versions_of
from ..write.manifest import OUTPUT
from .worker import Subject


def choose_ops(specs: Sequence[Spec], names: Sequence[str]) -> dict[str, Spec]:
    """By the name to show. With no `names`, all of the newest ops that have a kernel."""
    if not names:
        ops = ops_at(specs, None)
        return {
            k: spec for k, spec in ops.items() if spec.op.kernel or spec.op.backends
        }
    functions = [exports.function for exports in name_exports(specs)]
    opcodes = {f: spec.op.name for f, spec in zip(functions, specs, strict=True)}
    chosen = {}
    for written in names:
        is_name = any(spec.op.name == written for spec in specs)
        name, at, number = (written, "", "") if is_name else written.partition("@")
        ops = ops_at(specs, _version(specs, number) if at else None)
        spec = ops.get(name) or ops.get(opcodes.get(name, ""))
        if spec is None:
            hint = suggest(name, ops)
            if others := [each for each in specs if each.op.name == name]:
                hint = f" in that version; try {name}@{others[-1].since}"
            raise UserError.at(
                "opwright", "unknown-op", f"no op is named {name!r}{hint}"
            )
        chosen[spec.op.name + at + number] = spec
    return chosen


def _version(specs: Sequence[Spec], number: str) -> int:
    versions = versions_of(specs)
    if number not in map(str, versions):
        known = describe(versions) if versions else "no versions"
        message = f"the library has {known}, so there is no @{number}"
        raise UserError.at("opwright", "bad-version", message)
    return int(number)


def subject_of(spec: Spec, config: Config) -> Subject:
    examples = [(call.inputs, {**call.attrs}) for call in example_calls(spec)]
    tests = spec.op.tests.model_dump(exclude_defaults=True)
    arguments = benchmarks_of(spec), examples, tests
    return Subject(config.package, config.runtime, spec.op.name, spec.since, arguments)


def as_generated(config: Config) -> Config:
    """The command line of the last `generate` may have overridden the settings."""
    return config.as_recorded(OUTPUT.settings(config.out)) or config


@contextmanager
def import_paths(config: Config) -> Iterator[list[str]]:
    """If the output folder is behind the specs, a temporary package stands in for it."""
    with tempfile.TemporaryDirectory(prefix="opwright-") as temporary:
        home = config.out
        is_current = OUTPUT.lines(home) and not _outdated_files(config)[0]
        if not is_current:
            # The output may only have been generated without a formatter.
            outdated, paths = _outdated_files(replace(config, formatter="none"))
            home = Path(temporary) if outdated else home
            for path in paths if outdated else ():
                content = (
                    outdated[path]
                    if path in outdated
                    else (config.out / path).read_bytes()
                )
                (home / path).parent.mkdir(parents=True, exist_ok=True)
                (home / path).write_bytes(content)
        others = (Path(), config.root, config.specs.resolve().parent, config.out)
        folders = (home, *map(Path, sys.path), *others)
        yield [str(folder.resolve()) for folder in folders]


def _outdated_files(config: Config) -> tuple[dict[str, bytes], list[str]]:
    """The package's files that `generate` would write, and the paths of all its files."""
    plan = pipeline.generate(config, write=False, warn=False)
    paths = [p.path for p in plan.wanted if p.path.startswith(f"{config.package}/")]
    written = plan.create | plan.update
    return {path: written[path] for path in paths if path in written}, paths
