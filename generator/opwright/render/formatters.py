"""Formats the rendered Python files."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib import metadata
from pathlib import Path

from ..diagnostics import UserError
from ..progress import track
from . import excerpts
from .engine import Rendered

_CHARACTERS_WORTH_A_PROCESS = 10_000
_BATCHES_FOR_A_PROCESS = 64
_MAX_WORKERS = 61  # ProcessPoolExecutor refuses more on Windows


_Job = tuple[str, bool]
"""A source, and whether it is a stub."""


def is_python(path: str) -> bool:
    return path.endswith((".py", ".pyi"))


def formatter_version(formatter: str) -> str:
    """Its name and version, which decide its output, as it reads no configuration."""
    try:
        return f"{formatter} {metadata.version(formatter)}"
    except metadata.PackageNotFoundError:
        message = f"{formatter} is not installed; run `pip install {formatter}`"
        raise UserError.at("--formatter", "missing-extra", message) from None


def format_files(
    files: Mapping[str, Rendered], formatter: str
) -> Iterable[tuple[str, bytes]]:
    """Each Python file's path, and its content as black or ruff formats it."""
    if not files:
        return ()
    if formatter == "black":
        return _with_black(files)
    return _with_ruff({path: file.content for path, file in files.items()})


def _with_black(files: Mapping[str, Rendered]) -> Iterator[tuple[str, bytes]]:
    parts = {
        path: (excerpts.doubtful if file.is_built_in else excerpts.whole)(
            file.content.decode()
        )
        for path, file in files.items()
    }
    jobs = {(e.source, path.endswith("i")) for path in parts for e in parts[path]}
    # The longest go first, so that no core is left with one of them at the end.
    ordered = sorted(jobs, key=lambda job: -len(job[0]))
    results = dict(track(_run_black(ordered), "Formatting", len(jobs)))
    for path, file in files.items():
        formatted = []
        for excerpt in parts[path]:
            result = results[excerpt.source, path.endswith("i")]
            if isinstance(result, ValueError):
                raise _invalid_python(path, str(result))
            formatted.append(excerpt._replace(source=result))
        yield path, excerpts.splice(file.content.decode(), formatted).encode()


def _run_black(jobs: Sequence[_Job]) -> Iterator[tuple[_Job, str | ValueError]]:
    worth = sum(len(source) for source, _ in jobs) // _CHARACTERS_WORTH_A_PROCESS
    workers = min(os.cpu_count() or 1, len(jobs), worth, _MAX_WORKERS)
    if workers < 2:
        yield from zip(jobs, map(_black, jobs), strict=True)
        return
    batch = 1 + len(jobs) // (workers * _BATCHES_FOR_A_PROCESS)
    pool = ProcessPoolExecutor(workers, initializer=_start_worker)
    try:
        yield from zip(jobs, pool.map(_black, jobs, chunksize=batch), strict=True)
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    import gc
    import multiprocessing
    import signal
    import threading

    def exit_with_parent() -> None:
        parent = multiprocessing.parent_process()
        if parent is not None:
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
    # What a fork inherits is never garbage here, and scanning it would copy its pages.
    gc.freeze()
    gc.enable()


def _black(job: _Job) -> str | ValueError:
    import black

    source, is_stub = job
    try:
        return black.format_str(source, mode=black.Mode(is_pyi=is_stub))
    except ValueError as error:
        return ValueError(str(error))


def _with_ruff(sources: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    with tempfile.TemporaryDirectory() as scratch:
        for path, source in sources.items():
            file = Path(scratch, path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(source)
        options = ["--isolated", "--no-cache", "--no-respect-gitignore", "--exclude="]
        command = [sys.executable, "-P", "-m", "ruff", "format", *options, "."]
        run = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if run.returncode:
            raise _invalid_python("--formatter", run.stderr)
        for path in sources:
            yield path, Path(scratch, path).read_bytes()


def _invalid_python(where: str, cause: str) -> UserError:
    message = f"a template wrote invalid Python: {' '.join(cause.split())}"
    return UserError.at(where, "template", message)
