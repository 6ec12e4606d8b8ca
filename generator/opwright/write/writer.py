"""Brings an output folder up to date, wholly or not at all.

The manifest lists a file before it appears and until it has gone, so the run after a
killed one knows all that is opwright's.
"""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import cache_from_source
from pathlib import Path

from . import manifest
from .plan import Plan, make_plan
from .transaction import Transaction, make_folder, remove_if_empty, remove_leftovers


def write_files(
    out: Path, files: Mapping[str, bytes], seals: Mapping[str, str]
) -> Plan:
    """Returns the plan that was carried out."""
    if os.path.lexists(out) and not out.is_dir():
        return make_plan(out, files, seals)  # which refuses
    with ExitStack() as undo:
        make_folder(out, undo)
        with _locked(out):
            plan = make_plan(out, files, seals)
            paths = (manifest.NAME, *plan.listed, *plan.wanted)
            for folder in {path.rpartition("/")[0] for path in paths}:
                remove_leftovers(out / folder)
            _apply(plan)
            _tidy(plan)
        undo.pop_all()
    return plan


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Make a second run, such as one beside `--watch`, wait its turn."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _apply(plan: Plan) -> None:
    steps: list[tuple[str, bytes | None]] = [
        *((path, None) for path in plan.remove),
        *plan.update.items(),
        *plan.create.items(),
    ]
    wanted = manifest.dump(plan.wanted, plan.seals)
    with Transaction() as transaction:
        if plan.listed != plan.wanted:
            both = manifest.dump({**plan.wanted, **plan.listed}, plan.seals)
            transaction.change([(plan.out / manifest.NAME, both)])
        if manifest.content(plan.out) != wanted:
            steps.append((manifest.NAME, wanted))
        transaction.change([(plan.out / path, content) for path, content in steps])


def _tidy(plan: Plan) -> None:
    # Python would trust old bytecode for a file of the same size from the same second.
    for path in (*plan.update, *plan.remove):
        if path.endswith(".py"):
            bytecode = Path(cache_from_source(str(plan.out / path)))
            for file in (bytecode, *_pytest_bytecode(bytecode)):
                with suppress(OSError):
                    file.unlink()
    folders = {parent for path in plan.remove for parent in Path(path).parents[:-1]}
    for folder in sorted(folders, reverse=True):
        remove_if_empty(plan.out / folder / "__pycache__")
        remove_if_empty(plan.out / folder)


def _pytest_bytecode(bytecode: Path) -> list[Path]:
    if not bytecode.name.startswith("test_"):
        return []
    return list(bytecode.parent.glob(f"{bytecode.stem}-pytest-*.pyc"))
