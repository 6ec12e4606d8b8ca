"""The generator: load, resolve, render, write."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from .config import Config
from .render.engine import copied_files, render_targets
from .render.formatters import format_files
from .render.target import Warns
from .render.templates import Templates
from .resolve.library import resolve_library
from .spec.loader import load_specs
from .standalone import dependencies
from .standalone.copy import with_runtime
from .targets.filters import FILTERS
from .targets.selection import select_targets
from .write.plan import Plan, make_plan
from .write.writer import write_files


def generate(config: Config, *, write: bool = True) -> Plan:
    """Bring the output folder up to date, or only say what that would take."""
    with _without_cycle_collection():
        specs = load_specs(config.specs)
        if config.standalone:
            dependencies.refuse_links(specs, config)
        library = resolve_library(specs, config)
        templates = Templates(config.templates)
        targets = select_targets(library, config.targets, templates.custom_folders)
        files = render_targets(targets, templates, FILTERS)
        copies = copied_files(targets)
        omissions = [w for t in targets if isinstance(t, Warns) for w in t.warnings]
        del specs, library, targets
        for warning in templates.ignored_files():
            print(warning, file=sys.stderr)
        files = format_files(files, config.formatter)
    if config.standalone:
        dependencies.refuse_imports(files, config)
        files = with_runtime(files, config)
    plan = (write_files if write else make_plan)(config.out, {**copies, **files})
    # A library can't mend these, so a run that changes nothing doesn't repeat them.
    for warning in () if plan.is_empty else omissions:
        print(warning, file=sys.stderr)
    return plan


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    # Nearly all that a run allocates lives to its end, so collecting only costs time.
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
