"""A progress bar for long runs, shown only in a terminal."""

import sys
from collections.abc import Iterable, Sized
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
