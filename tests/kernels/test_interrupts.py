"""After Ctrl-C, every thread can still call every kernel, and BLAS is as it was."""

import itertools
import signal
from functools import partial

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController

import opwright_tf as ops
from opwright_kernels.cpu import threads
from opwright_runtime.calls.state import Cancellation
from tests.kernels.interrupts import in_another_thread, is_interrupted
from tests.kernels.scripts import run_python

ONES = np.ones((200, 200), "float32")
IMAGE, FILTER = np.ones((1, 4, 4, 2), "float32"), np.ones((1, 1, 2, 2), "float32")
CALLS = {
    "conv2d": (partial(ops.conv2d, IMAGE, FILTER, strides=[1] * 4, padding="SAME"), 2),
    "mat_mul": (partial(ops.mat_mul, ONES, ONES), 200),
    "sum": (partial(ops.sum, ONES, 0), 200),
    "random": (partial(ops.random_uniform_int, [2], 7, 8), 7),
    "queue": (
        lambda: ops.queue_size_v2(ops.fifo_queue_v2(component_types=["bool"])),
        0,
    ),
}


@pytest.mark.parametrize("call, wanted", CALLS.values(), ids=CALLS)
def test_an_interrupt_at_any_point_leaves_no_trace(call, wanted):
    call()
    blas = ThreadpoolController().select(user_api="blas")
    with blas.limit(limits=2):
        before = blas.info()
        for point in itertools.count():
            if not is_interrupted(call, point):
                break
            assert blas.info() == before, point
            assert (in_another_thread(call) == wanted).all(), point
    assert point > 5


def test_workers_start_though_their_first_start_was_interrupted(monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "2")
    for point in itertools.count():
        monkeypatch.setattr(threads, "_pool", threads._Pool())
        if not is_interrupted(partial(threads.run_pieces, abs, 2), point):
            break
        seen = []
        in_another_thread(partial(threads.run_pieces, seen.append, 2))
        assert sorted(seen) == [0, 1]
    assert point > 5


def test_a_cancel_that_took_effect_wakes_every_watcher():
    for point in itertools.count():
        cancellation, woken = Cancellation(), set()
        first, second = (cancellation.watch(partial(woken.add, n)) for n in (1, 2))
        with first, second:
            if not is_interrupted(cancellation.cancel, point):
                break
            assert woken == ({1, 2} if cancellation.cancelled else set())
            in_another_thread(cancellation.cancel)
    assert point > 1


WITH_SIGNALS = """
import faulthandler, random, signal, time
from threadpoolctl import threadpool_info
from tests.kernels.test_interrupts import *

queue = ops.fifo_queue_v2(component_types=["int32"])

def job():
    for name in "conv2d", "random", "queue":
        CALLS[name][0]()
    ops.queue_enqueue_v2(queue, [1])
    ops.queue_dequeue_v2(queue, component_types=["int32"])

def until_interrupted():
    signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-5, 5e-4))
    while signal.getitimer(signal.ITIMER_REAL)[0]:  # a finalizer may swallow it
        job()
    time.sleep(0.1)

random.seed(0)
job()
before = threadpool_info()
faulthandler.dump_traceback_later(60, exit=True)
signal.signal(signal.SIGALRM, signal.default_int_handler)
for _ in range(400):
    try:
        until_interrupted()
    except KeyboardInterrupt:
        in_another_thread(job)
print(threadpool_info() == before)
"""


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_real_signals_at_random_times():
    assert run_python("-c", WITH_SIGNALS) == "True"
