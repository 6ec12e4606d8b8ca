"""Keeps BLAS's own threads out of the way of ours.

OpenBLAS's threads spin for a while after each product, on the cores that the next
kernel needs. So kernels cut their products into tiles, give those to `threads`, and
hold BLAS to one thread meanwhile.
"""

import os
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, TypeVarTuple

from threadpoolctl import ThreadpoolController

from .locks import call_locked

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")

_lock = threading.RLock()
_holders: set[object] = set()
_saved_counts: list[tuple[Any, int]] = []


def with_one_blas_thread(
    function: Callable[[*_Arguments], _Result], *arguments: *_Arguments
) -> _Result:
    """Hold BLAS to one thread, in the whole process, until the last such call ends."""
    holder = object()
    try:
        call_locked(_lock, _add_holder, holder)
        result = function(*arguments)
        call_locked(_lock, _remove_holder, holder)
    except BaseException:  # unlike `finally`, this covers Ctrl-C during the removal
        call_locked(_lock, _remove_holder, holder)
        raise
    return result


def _add_holder(holder: object) -> None:
    _holders.add(holder)
    if len(_holders) == 1:
        for library in _libraries():
            _saved_counts.append((library, library.get_num_threads()))
            _set_threads(library, 1)


def _remove_holder(holder: object) -> None:
    _holders.discard(holder)
    if not _holders:
        _restore_counts()


@cache
def _libraries() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


def _set_threads(library: Any, count: int) -> None:
    # Newer threadpoolctl wraps OpenBLAS's setter in one that obeys one thread
    # only, and takes a plain lock that Ctrl-C can leave held.
    getattr(library, "_real_set_num_threads", library.set_num_threads)(count)


def _restore_counts() -> None:
    while _saved_counts:
        _set_threads(*_saved_counts[-1])
        _saved_counts.pop()  # only now, so that an interrupted call can be repeated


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
