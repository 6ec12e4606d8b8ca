"""Brings an output folder up to date, wholly or not at all.

New content is first written to a staging folder, so that what follows is only renames,
which a failure can undo. The manifest lists a file before it appears and until it has
gone, so the run after a killed one knows all that is opwright's.
"""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import cache_from_source
from pathlib import Path

from . import manifest
from .plan import Plan, make_plan

_STAGING = ".opwright-staging"


def write_files(out: Path, files: Mapping[str, str]) -> Plan:
    """Returns the plan that was carried out."""
    if os.path.lexists(out) and not out.is_dir():
        return make_plan(out, files)  # which refuses
    with ExitStack() as undo:
        make_folder(out, undo)
        with _locked(out):
            staging = out / _STAGING
            shutil.rmtree(staging, ignore_errors=True)
            plan = make_plan(out, files)
            if not plan.is_empty:
                staging.mkdir()
                try:
                    _apply(plan, staging)
                finally:
                    shutil.rmtree(staging, ignore_errors=True)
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


def _apply(plan: Plan, staging: Path) -> None:
    steps: list[tuple[str, bytes | None]] = [
        (manifest.NAME, manifest.dump({**plan.wanted, **plan.listed})),
        *((path, None) for path in plan.remove),
        *plan.update.items(),
        *plan.create.items(),
        (manifest.NAME, manifest.dump(plan.wanted)),
    ]
    if plan.listed == plan.wanted:
        steps = steps[1:-1]
    for index, (_, content) in enumerate(steps):
        if content is not None:
            (staging / f"{index}.new").write_bytes(content)
    with ExitStack() as undo:
        for folder in sorted({path.rpartition("/")[0] for path in plan.create}):
            make_folder(plan.out / folder, undo)
        for index, (path, content) in enumerate(steps):
            target, old = plan.out / path, staging / f"{index}.old"
            if target.exists():
                shutil.copy2(target, old)
                undo.callback(os.replace, old, target)
            else:
                undo.callback(target.unlink, missing_ok=True)
            if content is None:
                target.unlink()
            else:
                os.replace(staging / f"{index}.new", target)
        undo.pop_all()


def make_folder(folder: Path, undo: ExitStack) -> None:
    for missing in reversed([f for f in (folder, *folder.parents) if not f.exists()]):
        missing.mkdir(exist_ok=True)
        undo.callback(_remove_if_empty, missing)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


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
        _remove_if_empty(plan.out / folder / "__pycache__")
        _remove_if_empty(plan.out / folder)


def _pytest_bytecode(bytecode: Path) -> list[Path]:
    if not bytecode.name.startswith("test_"):
        return []
    return list(bytecode.parent.glob(f"{bytecode.stem}-pytest-*.pyc"))
