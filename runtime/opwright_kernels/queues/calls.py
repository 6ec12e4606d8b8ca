"""The calls that stand in a queue's two lines, and how their threads wait."""

import math
import threading
import time
from contextlib import suppress
from queue import Empty, SimpleQueue

from opwright_runtime.calls.state import KernelContext
from opwright_runtime.errors import CancelledError, DeadlineExceededError, OpError

from .layout import Columns

# Ctrl-C doesn't always end a wait on a lock: not on Windows, and not when the signal
# lands on another thread. So the main thread comes up to let Python run the handler.
_MAIN_THREAD_NAP = 0.05


class Call:
    """A place in a line. Whichever thread holds the queue's lock may advance it."""

    __slots__ = ("_wakeups", "context", "done", "error")

    def __init__(self, context: KernelContext) -> None:
        self.context = context
        self.done = False
        self.error: OpError | None = None
        self._wakeups: SimpleQueue[None] = SimpleQueue()

    def fail(self, error: OpError) -> None:
        self.error = error
        self.done = True

    def wake(self) -> None:
        self._wakeups.put(None)

    def wait(self, timeout_ms: int) -> None:
        """Returns once the call is done, cancelled or out of time."""
        cancellation = self.context.cancellation
        deadline = math.inf if timeout_ms < 0 else time.monotonic() + timeout_ms / 1000
        if self.context.deadline is not None:
            deadline = min(deadline, self.context.deadline)
        on_main = threading.current_thread() is threading.main_thread()
        nap = _MAIN_THREAD_NAP if on_main else threading.TIMEOUT_MAX
        with cancellation.watch(self.wake):
            while not self.done and not cancellation.cancelled:
                left = deadline - time.monotonic()
                if left <= 0:
                    return
                with suppress(Empty):
                    self._wakeups.get(timeout=min(left, nap))

    def gave_up(self) -> OpError:
        """The error for a call whose wait ended before it was done."""
        if self.context.cancellation.cancelled:
            return CancelledError(f"the session was closed {self._progress()}")
        return DeadlineExceededError(f"time ran out {self._progress()}")

    def _progress(self) -> str:
        raise NotImplementedError


class Enqueue(Call):
    __slots__ = ("count", "elements", "sent")

    def __init__(self, context: KernelContext, elements: Columns) -> None:
        super().__init__(context)
        self.elements = elements
        self.count = len(elements[0])
        self.sent = 0

    def _progress(self) -> str:
        return f"while waiting for room; {self.sent} of {self.count} elements went in"


class Close(Call):
    __slots__ = ()

    def _progress(self) -> str:
        return "while waiting for earlier enqueues; the queue is still open"


class Dequeue(Call):
    __slots__ = ("accepts_fewer", "count", "parts", "taken")

    def __init__(self, context: KernelContext, count: int, accepts_fewer: bool) -> None:
        super().__init__(context)
        self.count = count
        self.accepts_fewer = accepts_fewer
        self.parts: list[Columns] = []
        self.taken = 0

    def _progress(self) -> str:
        wanted = "an element" if self.count == 1 else f"{self.count} elements"
        return f"while waiting for {wanted}; none was removed"
