"""Formats the rendered Python files. That is most of a run's cost, so it is cached."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from importlib import metadata
from pathlib import Path

from ..diagnostics import UserError
from ..progress import track
from .cache import FormatCache

_FILES_WORTH_A_PROCESS = 8
_MAX_WORKERS = 61  # ProcessPoolExecutor refuses more on Windows


def format_files(files: Mapping[str, str], formatter: str) -> dict[str, str]:
    """`files`, with each Python file formatted by black or ruff, or by none."""
    if formatter == "none":
        return dict(files)
    try:
        version = metadata.version(formatter)
    except metadata.PackageNotFoundError:
        message = f"{formatter} is not installed; run `pip install {formatter}`"
        raise UserError.at("--formatter", "missing-extra", message) from None
    sources = {
        path: text for path, text in files.items() if path.endswith((".py", ".pyi"))
    }
    with FormatCache(f"{formatter} {version}") as cache:
        formatted = cache.find(sources)
        missing = {
            path: text for path, text in sources.items() if path not in formatted
        }
        if missing:
            run = _with_black if formatter == "black" else _with_ruff
            fresh = dict(track(run(missing), "Formatting", len(missing)))
            cache.store(missing, fresh)
            formatted.update(fresh)
    return {**files, **formatted}


def _with_black(sources: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    # The longest go first, so that no core is left with one of them at the end.
    jobs = sorted(sources.items(), key=lambda job: -len(job[1]))
    workers = min(
        os.cpu_count() or 1, len(jobs) // _FILES_WORTH_A_PROCESS, _MAX_WORKERS
    )
    if workers < 2:
        yield from _raise_failures(map(_black, jobs))
        return
    pool = ProcessPoolExecutor(workers, initializer=_start_worker)
    try:
        yield from _raise_failures(pool.map(_black, jobs))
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


def _black(job: tuple[str, str]) -> tuple[str, str | ValueError]:
    import black

    path, source = job
    try:
        return path, black.format_str(
            source, mode=black.Mode(is_pyi=path.endswith("i"))
        )
    except ValueError as error:
        return path, ValueError(str(error))


def _raise_failures(
    results: Iterable[tuple[str, str | ValueError]],
) -> Iterator[tuple[str, str]]:
    for path, result in results:
        if isinstance(result, ValueError):
            raise _invalid_python(path, str(result))
        yield path, result


def _with_ruff(sources: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as scratch:
        for path, source in sources.items():
            file = Path(scratch, path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(source.encode())
        options = ["--isolated", "--no-cache", "--no-respect-gitignore", "--exclude="]
        command = [sys.executable, "-P", "-m", "ruff", "format", *options, "."]
        run = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if run.returncode:
            raise _invalid_python("--formatter", run.stderr)
        for path in sources:
            yield path, Path(scratch, path).read_bytes().decode()


def _invalid_python(where: str, cause: str) -> UserError:
    message = f"a template wrote invalid Python: {' '.join(cause.split())}"
    return UserError.at(where, "template", message)
