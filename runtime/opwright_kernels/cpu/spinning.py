"""Brief waits that keep a thread awake, without the GIL. For POSIX systems.

Waking a sleeping thread takes as long as a small layer of a network does. Each turn of
these loops yields the core, so a thread that has real work is not held up.
"""

import os
from typing import Any

import numba

from opwright_runtime.dtypes import Array

from .jit import COMPILES, jit

OFFERS, RESTS = 0, 1
"""The counters of a pool: jobs offered, and times that a worker ran out of work."""

_TURNS = 600  # some tenths of a millisecond
_TURNS_FOR_THE_GIL = 6

_types: Any = numba.types
_yield_core = (
    _types.ExternalFunction("sched_yield", _types.intc())
    if COMPILES
    else os.sched_yield
)


@jit
def rest(counters: Array, offers: int) -> None:
    """For a worker: say that it is idle, and watch for the next offer."""
    counters[RESTS] += 1
    for _ in range(_TURNS):
        if counters[OFFERS] != offers:
            # The caller still holds the GIL, and waiting for that means sleeping.
            for _ in range(_TURNS_FOR_THE_GIL):
                _yield_core()
            return
        _yield_core()


@jit
def await_rest(counters: Array, rests: int) -> bool:
    """For a caller: whether a worker soon runs out of work."""
    for _ in range(_TURNS):
        if counters[RESTS] != rests:
            return True
        _yield_core()
    return False
