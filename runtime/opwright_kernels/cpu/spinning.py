"""How threads share a compiled kernel's work, and wait for each other, without the GIL.

Waking a sleeping thread, or winning the GIL, takes as long as a small layer of a network
does. So an idle worker watches its pool's *board* for a while. A caller posts its call
on one of the board's slots, and every thread takes spans from there.
"""

import os
from typing import Any

from .board import AWAKE, FIRST_SLOT, OFFERS, RESTS, SIZE, SLOT, THREADS, WORD
from .intrinsics import types
from .jit import inline, jit
from .tasks import increase, read, run_task, swap, this_call, write

_OWNED, _UNCLAIMED, _DONE, _FAILED, _TASK, _FRAME, _COUNT, _SPANS = range(0, SLOT, WORD)
_HALF = 1 << 32
"""`_UNCLAIMED` is the first such span times this, plus the end of them."""

_SPANS_PER_THREAD = 8
_TURNS = 600  # some tenths of a millisecond
_TURNS_FOR_THE_GIL = 6

# Each turn of a wait yields the core, so a thread that has real work is not held up.
_yield_core: Any = inline(lambda: None)
if os.name == "posix":
    _yield_core = types.ExternalFunction("sched_yield", types.intc())


@inline
def shared(board: int, count: int) -> bool:
    """The first step of a kernel `(first, last, board, ...)`, which returns if this is true.

    With a board, this has the threads call the kernel on spans of `range(count)`.
    """
    if board == 0:
        return False
    task, frame = this_call()
    if _share(board, task, frame, count):
        raise IndexError("a compiled kernel went out of bounds")
    return True


@jit
def _share(board: int, task: int, frame: int, count: int) -> bool:
    """True if a span raised."""
    for slot in range(board + FIRST_SLOT, board + SIZE, SLOT):
        if swap(slot + _OWNED, 0, 1):
            break
    else:
        return bool(run_task(task, 0, count, frame))
    spans = min(count, read(board + THREADS) * _SPANS_PER_THREAD)
    write(slot + _DONE, 0)
    write(slot + _FAILED, 0)
    write(slot + _TASK, task)
    write(slot + _FRAME, frame)
    write(slot + _COUNT, count)
    write(slot + _SPANS, spans)
    write(slot + _UNCLAIMED, spans)
    _take_spans(slot, True)
    while read(slot + _DONE) < spans:
        _yield_core()
    failed: bool = read(slot + _FAILED) != 0
    write(slot + _OWNED, 0)
    return failed


@inline
def _take_spans(slot: int, from_front: bool) -> bool:
    """Whether there were any.

    The caller starts at the front and workers at the back, so that from one layer to the
    next a core meets the rows that are in its cache.
    """
    took_any = False
    while True:
        unclaimed = read(slot + _UNCLAIMED)
        start, stop = unclaimed // _HALF, unclaimed % _HALF
        if start == stop:
            return took_any
        if swap(
            slot + _UNCLAIMED, unclaimed, unclaimed + (_HALF if from_front else -1)
        ):
            # The call can't end before this span does, so the slot is now safe to read.
            span = start if from_front else stop - 1
            count, spans = read(slot + _COUNT), read(slot + _SPANS)
            first, last = count * span // spans, count * (span + 1) // spans
            if run_task(read(slot + _TASK), first, last, read(slot + _FRAME)):
                write(slot + _FAILED, 1)
            increase(slot + _DONE, 1)
            took_any = True


@jit
def rest(board: int, offers: int) -> None:
    """For a worker: take spans until none has come for a while, or Python has a job."""
    increase(board + RESTS, 1)
    increase(board + AWAKE, 1)
    turns = 0
    while turns < _TURNS and read(board + OFFERS) == offers:
        turns += 1
        for slot in range(board + FIRST_SLOT, board + SIZE, SLOT):
            if _take_spans(slot, False):
                turns = 0
        _yield_core()
    increase(board + AWAKE, -1)
    # Whoever made an offer still holds the GIL, and waiting for that means sleeping.
    for _ in range(_TURNS_FOR_THE_GIL):
        _yield_core()


@jit
def await_rest(board: int, rests: int) -> bool:
    """For a caller: whether a worker soon runs out of work."""
    for _ in range(_TURNS):
        if read(board + RESTS) != rests:
            return True
        _yield_core()
    return False
