"""The blocking core that every kind of queue shares.

Enqueues and closes wait in one line, and dequeues in another. Only the head of a line
advances. The thread that changes anything also advances both lines as far as they go,
so the order of elements never depends on which thread the system wakes first.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar
from weakref import WeakSet

from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.calls.state import KernelContext
from opwright_runtime.errors import (
    CancelledError,
    OutOfRangeError,
    ResourceExhaustedError,
)

from ..cpu.locks import call_locked, release_if_held
from .buffers import Buffer
from .calls import Call, Close, Dequeue, Enqueue
from .layout import Columns, Layout, join
from .settings import Settings

_Call = TypeVar("_Call", bound=Call)


class Queue:
    """A queue of any kind. Its methods take components that fit its layout."""

    def __init__(
        self, settings: Settings, layout: Layout, buffer: Buffer, name: tuple[str, str]
    ) -> None:
        self.settings = settings
        self.layout = layout
        self.name = name
        """The container, and the name within it."""
        self.closed = False
        self._buffer = buffer
        self._capacity = settings.limit
        self._lock = threading.RLock()
        self._enqueues: deque[Enqueue | Close] = deque()
        self._dequeues: deque[Dequeue] = deque()
        call_locked(_all_queues_lock, _all_queues.add, self)

    def __repr__(self) -> str:
        return f"<{self.settings.kind} of {', '.join(self.layout.types)}>"

    def size(self) -> int:
        return call_locked(self._lock, self._settled_size)

    def enqueue(
        self, context: KernelContext, element: Sequence[Array], timeout_ms: int
    ) -> None:
        try:
            with self._lock:
                is_busy = self._enqueues or self._dequeues or self.closed
                if not is_busy and self._buffer.size < self._capacity:
                    self._buffer.put_one(element)
                    return
        except BaseException:
            release_if_held(self._lock)
            raise
        self._run(Enqueue(context, self.layout.pack_one(element)), timeout_ms)

    def enqueue_many(
        self, context: KernelContext, batch: Sequence[Array], timeout_ms: int
    ) -> None:
        count = len(batch[0])
        if count == 0:
            return
        elements = self.layout.pack(batch)
        try:
            with self._lock:
                is_busy = self._enqueues or self._dequeues or self.closed
                if not is_busy and self._buffer.size + count <= self._capacity:
                    self._buffer.put(elements)
                    return
        except BaseException:
            release_if_held(self._lock)
            raise
        self._run(Enqueue(context, elements), timeout_ms)

    def dequeue(self, context: KernelContext, timeout_ms: int) -> list[Array]:
        element: list[Array] = []
        try:
            with self._lock:
                if not (self._enqueues or self._dequeues) and self._available() > 0:
                    self._buffer.take_one(element)
                    return element
        except BaseException:  # Ctrl-C can come as late as the lock's release
            release_if_held(self._lock)
            if element:
                self._restore(self.layout.pack_one(element))
            raise
        call = Dequeue(context, 1, accepts_fewer=False)
        return self._run(call, timeout_ms, self.layout.unpack_one)

    def dequeue_batch(
        self, context: KernelContext, count: int, timeout_ms: int, accepts_fewer: bool
    ) -> list[Array]:
        if count == 0:
            return self.layout.unpack(self.layout.allocate(0))
        parts: list[Columns] = []
        try:
            with self._lock:
                is_busy = self._enqueues or self._dequeues
                if not is_busy and self._available() >= count and self.layout.dense:
                    self._buffer.take(count, parts)
                    return parts[0]
        except BaseException:
            release_if_held(self._lock)
            if parts:
                self._restore(parts[0])
            raise
        call = Dequeue(context, count, accepts_fewer)
        return self._run(call, timeout_ms, self.layout.unpack)

    def close(self, context: KernelContext) -> None:
        """Closes the queue once the enqueues that came first have finished."""
        self._run(Close(context), timeout_ms=-1)

    def close_now(self) -> None:
        call_locked(self._lock, self._close)

    def _settled_size(self) -> int:
        self._advance()  # a call that was just cancelled may still hold elements
        return self._buffer.size

    def _close(self) -> None:
        self.closed = True
        try:
            self._advance()
        except BaseException:  # nothing else may ever wake those who still wait
            self._advance()
            raise

    def _restore(self, elements: Columns) -> None:
        """Returns what a dequeue took without standing in line."""
        with self._lock:
            self._buffer.put_back(elements)
            self._advance()

    def _run(
        self,
        call: Enqueue | Close | Dequeue,
        timeout_ms: int,
        unpack: Callable[[Columns], list[Array]] = list,
    ) -> list[Array]:
        """Stands in line until the call is done, and returns what a dequeue took."""
        try:
            with self._lock:
                if isinstance(call, Dequeue):
                    self._dequeues.append(call)
                else:
                    self._enqueues.append(call)
                self._advance()
                if isinstance(call, Enqueue) and not call.done:
                    # Other threads may change the caller's arrays during the wait.
                    call.elements = [column.copy() for column in call.elements]
            if not call.done:
                call.wait(timeout_ms)
                with self._lock:  # another thread may yet finish it, or be halfway
                    if not call.done:
                        call.fail(call.gave_up())
                        self._advance()  # here, where Ctrl-C can't skip it
            if call.error is not None:
                raise call.error
            return unpack(join(call.parts)) if isinstance(call, Dequeue) else []
        except BaseException:
            release_if_held(self._lock)
            call_locked(self._lock, self._abandon, call)
            raise

    def _abandon(self, call: Enqueue | Close | Dequeue) -> None:
        self._withdraw(call)
        self._advance()

    def _withdraw(self, call: Enqueue | Close | Dequeue) -> None:
        """Takes a call out of its line, and returns to the queue whatever it took."""
        if isinstance(call, Dequeue):
            self._put_back(call)
            if call in self._dequeues:
                self._dequeues.remove(call)
        elif call in self._enqueues:
            self._enqueues.remove(call)

    def _put_back(self, call: Dequeue) -> None:
        if call.parts:
            self._buffer.put_back(join(call.parts))
            call.parts, call.taken = [], 0

    def _available(self) -> int:
        """How many elements may leave now; negative while below the reserve."""
        reserve = 0 if self.closed else self.settings.min_after_dequeue
        return self._buffer.size - reserve

    def _advance(self) -> None:
        while True:
            if self._enqueues:
                self._advance_line(self._enqueues, self._step_enqueue)
            if self._dequeues:
                self._advance_line(self._dequeues, self._step_dequeue)
            # Only new room can let the first line move again.
            if not self._enqueues or self._buffer.size >= self._capacity:
                return

    def _advance_line(self, line: deque[_Call], step: Callable[[_Call], None]) -> None:
        while line:
            call = line[0]
            if not call.done:
                try:
                    step(call)
                except MemoryError as error:  # the call may be another thread's
                    call.fail(ResourceExhaustedError(str(error)))
            if not call.done:
                return
            if call.error is not None and isinstance(call, Dequeue):
                self._put_back(call)
            call.wake()
            line.popleft()

    def _step_enqueue(self, call: Enqueue | Close) -> None:
        if self.closed:
            call.fail(CancelledError(_closed_message(call)))
        elif call.context.cancellation.cancelled:
            call.fail(call.gave_up())
        elif isinstance(call, Close):
            self.closed = call.done = True
        else:
            size, start = self._buffer.size, call.sent
            count = min(call.count - start, self._capacity - size)
            try:
                if count > 0:
                    rows = slice(start, start + count)
                    self._buffer.put([column[rows] for column in call.elements])
            finally:  # after Ctrl-C too, the tally must agree with the buffer
                call.sent += self._buffer.size - size
                call.done = call.sent == call.count

    def _step_dequeue(self, call: Dequeue) -> None:
        if call.context.cancellation.cancelled:
            call.fail(call.gave_up())
            return
        if self.closed and self._buffer.size < call.count - call.taken:
            self._put_back(call)
            if not (call.accepts_fewer and self._buffer.size):
                call.fail(OutOfRangeError(_exhausted_message(call, self._buffer.size)))
                return
            call.count = self._buffer.size
        size, missing = self._buffer.size, call.count - call.taken
        count = min(missing, self._available())
        if count > 0 and (count == missing or self._buffer.gives_partial_batches):
            try:
                self._buffer.take(count, call.parts)
            finally:
                call.taken += size - self._buffer.size
                call.done = call.taken == call.count

    def _forget_waiting_calls(self) -> None:
        for call in (*self._enqueues, *self._dequeues):
            self._withdraw(call)


def _closed_message(call: Enqueue | Close) -> str:
    if isinstance(call, Close):
        return "the queue is already closed"
    if call.sent:
        return f"the queue is closed; {call.sent} of {call.count} elements went in"
    return "the queue is closed"


def _exhausted_message(call: Dequeue, size: int) -> str:
    if size == 0:
        return "the queue is closed and empty"
    return f"the queue is closed and holds only {size} of the {call.count} wanted"


_all_queues: WeakSet[Queue] = WeakSet()
_all_queues_lock = threading.RLock()
_locked_for_fork: list[Queue] = []


def _before_fork() -> None:
    """Holds every lock across a fork, so that the child sees no half-made change."""
    _all_queues_lock.acquire()
    for queue in list(_all_queues):
        queue._lock.acquire()
        _locked_for_fork.append(queue)


def _after_fork() -> None:
    while _locked_for_fork:
        _locked_for_fork.pop()._lock.release()
    _all_queues_lock.release()


def _after_fork_in_child() -> None:
    for queue in _locked_for_fork:
        queue._forget_waiting_calls()  # their threads don't exist here
    _after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork,
        after_in_parent=_after_fork,
        after_in_child=_after_fork_in_child,
    )
