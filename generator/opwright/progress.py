"""The progress of long runs, shown only in a terminal."""

import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import TypeVar

_T = TypeVar("_T")

_LONG_RUN = 100


def track(items: Iterable[_T], action: str, total: int | None = None) -> Iterable[_T]:
    if total is None and isinstance(items, Sized):
        total = len(items)
    if (total or 0) < _LONG_RUN or not sys.stderr.isatty():
        return items
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    return progress.track(items, action, total, console=console, transient=True)


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Gives a function that says what is being done now. Empty text clears the line.

    Nothing redraws it in between, since that would disturb a measurement.
    """

    def show(text: str) -> None:
        if sys.stderr.isatty():
            width = shutil.get_terminal_size().columns - 1
            print(f"\r{text[:width]:{width}}\r", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        show("")
