"""Keeps BLAS's own threads out of the way of ours.

OpenBLAS's threads spin for a while after each product, on the cores that the next
kernel needs. So kernels cut their products into tiles, give those to `threads`, and
hold BLAS to one thread meanwhile.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_holders: set[object] = set()
_saved_counts: list[tuple[Any, int]] = []


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Hold BLAS to one thread, in the whole process, until the last holder leaves."""
    holder = object()
    try:
        with _lock:
            _holders.add(holder)
            if len(_holders) == 1:
                for library in _libraries():
                    _saved_counts.append((library, library.get_num_threads()))
                    _set_threads(library, 1)
        yield
    finally:
        with _lock:
            _holders.discard(holder)
            if not _holders:
                _restore_counts()


@cache
def _libraries() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


def _set_threads(library: Any, count: int) -> None:
    library.set_num_threads(count)
    # Newer threadpoolctl ignores all other threads until this one gives up control.
    if hasattr(library, "clear_controlling_thread"):
        library.clear_controlling_thread()


def _restore_counts() -> None:
    while _saved_counts:
        _set_threads(*_saved_counts.pop())


def _forget_holders() -> None:
    _holders.clear()
    _restore_counts()
    _lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire,
        after_in_parent=_lock.release,
        after_in_child=_forget_holders,
    )
