"""Waiting, and the ways in which a wait can end without losing an element."""

import _thread
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import opwright_tf as ops
from opwright_kernels.queues import operations
from opwright_runtime import Graph, Session, errors
from opwright_runtime.arrays import dtypes
from tests.kernels.queues.background import (
    PATIENCE,
    Background,
    Watched,
    new_context,
)

INTS = {"component_types": ("int32",)}
FOREVER = {**INTS, "timeout_ms": -1}
KINDS = [ops.fifo_queue_v2, ops.random_shuffle_queue_v2, ops.padding_fifo_queue_v2]


def filled(count, create=ops.fifo_queue_v2, **attrs):
    queue = create(**INTS, shapes=[[]], **attrs)
    ops.queue_enqueue_many_v2(queue, [np.arange(count, dtype=np.int32)])
    return queue


def drain(queue):
    ops.queue_close_v2(queue, cancel_pending_enqueues=True)
    return ops.queue_dequeue_up_to_v2(queue, 2**31 - 1, **INTS)[0].tolist()


@pytest.mark.parametrize("create", KINDS)
@pytest.mark.parametrize("timeout_ms", [0, 5])
def test_a_batch_that_times_out_removes_nothing(create, timeout_ms):
    queue = filled(3, create)
    message = "time ran out while waiting for 2147483647 elements; none was removed"
    with pytest.raises(errors.DeadlineExceededError, match=message):
        ops.queue_dequeue_many_v2(queue, 2**31 - 1, **INTS, timeout_ms=timeout_ms)
    assert sorted(drain(queue)) == [0, 1, 2]


def test_an_enqueue_that_times_out_says_how_far_it_got():
    queue = filled(1, capacity=3)
    with pytest.raises(errors.DeadlineExceededError, match="2 of 4 elements went in"):
        ops.queue_enqueue_many_v2(queue, [[5, 6, 7, 8]], timeout_ms=1)
    assert drain(queue) == [0, 5, 6]


def test_the_earlier_of_deadline_and_timeout_holds():
    context = new_context(deadline=time.monotonic() + 0.005)
    with pytest.raises(errors.DeadlineExceededError, match="waiting for an element"):
        operations.dequeue(context, filled(0), **INTS, timeout_ms=2**63 - 1)


def test_a_close_that_times_out_leaves_the_queue_open():
    queue = filled(1, capacity=1)
    enqueue = Background(operations.enqueue, queue, [np.int32(5)], timeout_ms=2**63 - 1)
    with pytest.raises(errors.DeadlineExceededError, match="the queue is still open"):
        operations.close(new_context(deadline=0), queue, cancel_pending_enqueues=False)
    assert ops.queue_dequeue_v2(queue, **INTS) == [0]
    enqueue.result()
    assert not ops.queue_is_closed_v2(queue)


def test_a_waiting_enqueue_has_copied_its_arrays():
    queue, values = filled(0, capacity=1), np.arange(3, dtype=np.int32)
    enqueue = Background(operations.enqueue_many, queue, [values], timeout_ms=-1)
    values[:] = -1
    assert ops.queue_dequeue_many_v2(queue, 3, **INTS)[0].tolist() == [0, 1, 2]
    enqueue.result()


@pytest.mark.parametrize(
    "interrupt", [_thread.interrupt_main, lambda: signal.raise_signal(signal.SIGINT)]
)
def test_ctrl_c_ends_a_wait_and_loses_nothing(interrupt):
    queue = filled(3)
    context = new_context(cancellation=Watched(threading.Timer(0.02, interrupt).start))
    # A shell ignores SIGINT in the jobs that it starts in the background.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            operations.dequeue_many(context, queue, np.array(5, np.int32), **FOREVER)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert drain(queue) == [0, 1, 2]


def test_an_interrupt_just_as_a_batch_is_filled_loses_nothing():
    queue = filled(3)

    def fill_then_interrupt():
        ops.queue_enqueue_many_v2(queue, [[3, 4, 5]])
        raise KeyboardInterrupt

    context = new_context(cancellation=Watched(fill_then_interrupt))
    with pytest.raises(KeyboardInterrupt):
        operations.dequeue_many(context, queue, np.array(5, np.int32), **FOREVER)
    assert drain(queue) == [0, 1, 2, 3, 4, 5]


def test_a_batch_too_large_to_pad_loses_nothing():
    queue = ops.padding_fifo_queue_v2(**INTS, shapes=[[None, None]])
    shapes = [(2**40, 0), (0, 2**40)]
    for shape in shapes:
        ops.queue_enqueue_v2(queue, [np.empty(shape, np.int32)])
    with pytest.raises(errors.ResourceExhaustedError, match="batch is too large"):
        ops.queue_dequeue_many_v2(queue, 2, **INTS)
    assert [ops.queue_dequeue_v2(queue, **INTS)[0].shape for _ in shapes] == shapes


def test_closing_a_session_releases_its_dequeue_and_loses_nothing():
    queue, graph = filled(3), Graph()
    handle = ops.Placeholder(graph, dtype="resource")
    batch = ops.QueueDequeueManyV2(graph, handle, 5, **INTS)
    with ThreadPoolExecutor() as pool, Session(graph) as session:
        run = pool.submit(session.run, [batch], {handle: queue})
        while ops.queue_size_v2(queue) and not run.done():
            time.sleep(0.001)
        session.close()
        assert ops.queue_size_v2(queue) == 3
        with pytest.raises(errors.CancelledError, match="the session was closed"):
            run.result(PATIENCE)
    assert drain(queue) == [0, 1, 2]


@pytest.mark.parametrize(
    "create",
    [
        lambda: filled(0, capacity=7),
        lambda: filled(0, ops.random_shuffle_queue_v2, capacity=7, min_after_dequeue=3),
    ],
)
def test_many_impatient_threads_get_each_element_once(create):
    queue, total = create(), 3000

    def produce(values):
        for chunk in values.reshape(-1, 10):
            ops.queue_enqueue_v2(queue, [chunk[0]])
            ops.queue_enqueue_many_v2(queue, [chunk[1:]])

    def consume(n):
        got = []
        while True:
            try:
                if n == 1:
                    (batch,) = ops.queue_dequeue_v2(queue, **INTS, timeout_ms=1)
                else:
                    (batch,) = ops.queue_dequeue_up_to_v2(
                        queue, n, **INTS, timeout_ms=1
                    )
            except errors.DeadlineExceededError:
                continue
            except errors.OutOfRangeError:
                return got
            got += batch.ravel().tolist()

    with ThreadPoolExecutor(7) as pool:
        consumers = [pool.submit(consume, n) for n in (1, 1, 5, 60)]
        try:
            list(pool.map(produce, np.arange(total, dtype=np.int32).reshape(3, -1)))
        finally:
            ops.queue_close_v2(queue)
    got = [value for consumer in consumers for value in consumer.result()]
    assert sorted(got) == list(range(total))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_has_a_whole_queue_with_nobody_waiting():
    queue = filled(3)
    waiting = Background(operations.dequeue_many, queue, np.int32(4), **FOREVER)
    holding = threading.Event()

    def stay_in_the_middle_of_a_call():
        with dtypes.handle_value(queue)._lock:
            holding.set()
            time.sleep(0.05)

    threading.Thread(target=stay_in_the_middle_of_a_call).start()
    assert holding.wait(PATIENCE)
    child = os.fork()
    if child == 0:
        try:
            signal.alarm(PATIENCE)
            os._exit(0 if drain(queue) == [0, 1, 2] and drain(filled(1)) == [0] else 1)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
    ops.queue_enqueue_v2(queue, [3])
    assert waiting.result()[0].tolist() == [0, 1, 2, 3]
