"""Makes the content of a library's files, but for those that the last run has made."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from .config import Config
from .digests import digest
from .render.engine import Rendered, render_targets
from .render.formatters import format_files, formatter_version, is_python
from .render.target import CopiesFiles, Warns
from .render.templates import Templates
from .rerun.op_keys import op_keys
from .rerun.record import Entry, Record
from .resolve.library import resolve_library
from .spec.loader import load_specs
from .spec.memory import Memory
from .standalone import dependencies
from .standalone.copy import with_runtime
from .targets.filters import FILTERS
from .targets.selection import select_targets
from .write import manifest
from .write.plan import read_output


def build(
    config: Config, last: Record, intact: Mapping[str, bytes], memory: Memory | None
) -> tuple[dict[str, bytes], Record]:
    """Each file's content, and this run's record. `intact` is what is left of `last`."""
    run = Record(last.setup)
    rendered, others = _render(config, last, intact, memory, run)
    files, seals = _format(rendered, config.formatter, config.out)
    if config.standalone:
        dependencies.refuse_imports(files, config)
        files = with_runtime(files, config)
    for path, content in files.items():
        op = rendered[path].op if path in rendered else ""
        run.files[path] = Entry(digest(content), seals.get(path, ""), op)
    return others | files, run


def _render(
    config: Config,
    last: Record,
    intact: Mapping[str, bytes],
    memory: Memory | None,
    run: Record,
) -> tuple[dict[str, Rendered], dict[str, bytes]]:
    """The files that were rendered, each with its op's key, and those that need not be.

    It enters the latter in `run`, with the warnings and what was consulted.
    """
    specs = load_specs(config.specs, memory)
    if config.standalone:
        dependencies.refuse_links(specs, config)
    library = resolve_library(specs, config)
    templates = Templates(config.templates)
    targets = select_targets(library, config.targets, templates.custom_folders)
    keys = op_keys(library)
    settled = {entry.op for entry in last.files.values()}.intersection(keys.values())
    done = {path for path in intact if last.files[path].op in settled}
    rendered, skipped = render_targets(targets, templates, FILTERS, done)
    files = {path: intact[path] for path in skipped}
    run.files = {path: last.files[path] for path in skipped}
    run.consulted = templates.consulted | (last.consulted if skipped else {})
    unsettled = {stem for stem, key in keys.items() if key not in settled}
    for target in targets:
        if isinstance(target, CopiesFiles):
            copies = target.copies(unsettled)
            files |= copies.files
            run.files |= {path: Entry(digest(c)) for path, c in copies.files.items()}
            run.consulted = copies.consulted | run.consulted
            # No key covers the files beside a spec.
            keys = {stem: key for stem, key in keys.items() if stem not in copies.ops}
        if isinstance(target, Warns):
            run.omissions += map(str, target.warnings)
    run.warnings = [*map(str, templates.ignored_files())]
    if templates.read_other_files():
        keys = {}  # only rendering it all shows whether those are still read
    return {p: replace(r, op=keys.get(r.op, "")) for p, r in rendered.items()}, files


def _format(
    rendered: Mapping[str, Rendered], formatter: str, out: Path
) -> tuple[dict[str, bytes], dict[str, str]]:
    """Each file's final content, and the manifest's seal for each that is formatted."""
    files = {path: file.content for path, file in rendered.items()}
    if formatter == "none":
        return files, {}
    version, listed = formatter_version(formatter), manifest.read_seals(out)
    sources = {path: source for path, source in files.items() if is_python(path)}
    seals = {}
    for path, source in sources.items():
        for present in read_output(out, path) if path in listed else ():
            if manifest.seal(version, source, present) == listed[path]:
                files[path], seals[path] = present, listed[path]
                break
    missing = {path: rendered[path] for path in sources if path not in seals}
    for path, content in format_files(missing, formatter):
        files[path] = content
        seals[path] = manifest.seal(version, sources[path], content)
    return files, seals
