"""Runs a queue kernel in another thread, and knows when it has started to wait."""

import threading
from concurrent.futures import Future

from opwright_runtime.calls.state import Cancellation, KernelContext, Store

PATIENCE = 30  # seconds; only a failing test waits this long


def new_context(**options):
    return KernelContext(Store(), Store(), **options)


class Watched(Cancellation):
    """Calls `on_wait` when a kernel is about to block."""

    def __init__(self, on_wait):
        super().__init__()
        self._on_wait = on_wait

    def watch(self, wake):
        self._on_wait()
        return super().watch(wake)


class Background:
    """A call that has finished or is standing in line by the time this is built."""

    def __init__(self, kernel, *inputs, **attrs):
        self._future = Future()
        settled = threading.Event()
        context = new_context(cancellation=Watched(settled.set))
        self.cancel = context.cancellation.cancel

        def run():
            try:
                self._future.set_result(kernel(context, *inputs, **attrs))
            except BaseException as error:
                self._future.set_exception(error)
            settled.set()

        threading.Thread(target=run, daemon=True).start()
        assert settled.wait(PATIENCE)

    def done(self):
        return self._future.done()

    def result(self):
        return self._future.result(PATIENCE)

    def error(self):
        return self._future.exception(PATIENCE)
