"""Measures the host's memory, whatever allocates it."""

import ctypes
import os
import re
import sys
import tracemalloc
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

_T = TypeVar("_T")
_PROCESS = Path("/proc/self")


def installed_memory() -> int | None:
    if sys.platform == "win32":
        return None
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def with_peak_memory(work: Callable[[], _T]) -> tuple[_T, int]:
    """The work's result, and the most bytes that it added to those in use.

    tracemalloc is exact, but sees only Python and numpy. Linux counts the pages of C++
    and PyTorch too.
    """
    tracemalloc.start()
    try:
        tracemalloc.clear_traces()
        before = _reset_resident_peak()
        result = work()
        traced = tracemalloc.get_traced_memory()[1]
        return result, max(traced, 0 if before is None else _resident_peak() - before)
    finally:
        tracemalloc.stop()


def _reset_resident_peak() -> int | None:
    if sys.platform == "linux":
        # Otherwise malloc reuses freed pages that are still resident. musl lacks this.
        getattr(ctypes.CDLL(None), "malloc_trim", int)(0)
        with suppress(OSError):  # some sandboxes forbid it
            (_PROCESS / "clear_refs").write_text("5")
            return _resident_peak()
    return None


def _resident_peak() -> int:
    (kibibytes,) = re.findall(rb"VmHWM:\s*(\d+)", (_PROCESS / "status").read_bytes())
    return int(kibibytes) * 1024
