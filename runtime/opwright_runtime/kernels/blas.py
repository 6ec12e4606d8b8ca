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
                    library.set_num_threads(1)
        yield
    finally:
        with _lock:
            _holders.discard(holder)
            if not _holders:
                _restore_counts()


@cache
def _libraries() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


def _restore_counts() -> None:
    while _saved_counts:
        library, count = _saved_counts.pop()
        library.set_num_threads(count)


def _forget_holders() -> None:
    global _lock
    _lock = threading.Lock()
    _holders.clear()
    _restore_counts()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_holders)
