"""The generator: load, resolve, render, write, as far as the last run leaves any to do."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from .config import Config
from .rerun import record
from .rerun.inputs import setup_digest, specs_digest
from .spec.memory import Memory
from .write.plan import Plan, make_plan
from .write.writer import write_files


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    # A run makes hardly any cycles, so collecting only costs time.
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_cycle_collection()
def generate(
    config: Config, *, write: bool = True, memory: Memory | None = None
) -> Plan:
    """Bring the output folder up to date, or only say what that would take."""
    specs = specs_digest(config.specs)
    run = record.load(config, setup_digest(config))
    files = run.intact_files(config.out)
    if run.specs != specs or len(files) < len(run.files):
        # Importing the stages takes longer than all the rest of a run without them.
        from .building import build

        files, run = build(config, run, files, memory)
        # A spec may have been saved meanwhile.
        if specs_digest(config.specs) == specs:
            run.specs = specs
        record.save(config, run)
    for warning in run.warnings:
        print(warning, file=sys.stderr)
    seals = {path: entry.seal for path, entry in run.files.items() if entry.seal}
    plan = (write_files if write else make_plan)(config.out, files, seals)
    # A library can't mend these, so a run that changes nothing doesn't repeat them.
    for warning in () if plan.is_empty else run.omissions:
        print(warning, file=sys.stderr)
    return plan
