"""Ctrl-C at each point of the queue's own code, one after another."""

import itertools
from functools import partial

import numpy as np
import pytest

import opwright_tf as ops
from opwright_kernels.queues import operations
from tests.kernels.interrupts import in_another_thread, is_interrupted
from tests.kernels.queues.background import Background, new_context

TYPES = ("int64", "string")
ATTRS = {"component_types": TYPES, "timeout_ms": 0}
KINDS = {
    "fifo": partial(ops.fifo_queue_v2, component_types=TYPES, shapes=[[], [1]]),
    "padding": partial(
        ops.padding_fifo_queue_v2, component_types=TYPES, shapes=[[], [None]]
    ),
    "shuffle": partial(
        ops.random_shuffle_queue_v2, component_types=TYPES, shapes=[[], [1]], seed=1
    ),
    "priority": partial(ops.priority_queue_v2, component_types=TYPES[1:], shapes=[[1]]),
}


def elements(start, stop):
    numbers = np.arange(start, stop, dtype=np.int64)
    return [numbers, numbers.astype("S").astype(object)[:, None]]


def filled(kind, count, **attrs):
    queue = KINDS[kind](**attrs)
    ops.queue_enqueue_many_v2(queue, elements(0, count))
    return queue


def drain(kind, queue):
    in_another_thread(lambda: ops.queue_close_v2(queue, cancel_pending_enqueues=True))
    numbers, texts = ops.queue_dequeue_up_to_v2(queue, 99, **ATTRS)
    assert [int(text) for (text,) in texts] == numbers.tolist()
    return sorted(numbers) if kind == "shuffle" else numbers.tolist()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [None, 3, 7], ids=["one", "batch", "times out"])
def test_an_interrupted_dequeue_removes_nothing(kind, n):
    for point in itertools.count():
        queue = filled(kind, 5)
        call = partial(operations.dequeue, new_context(), queue, **ATTRS)
        if n is not None:
            call = partial(operations.dequeue_many, *call.args, np.int32(n), **ATTRS)
        if not is_interrupted(call, point):
            break
        assert drain(kind, queue) == [0, 1, 2, 3, 4], point
    assert point > 5


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("capacity", [4, 9])
def test_an_interrupted_enqueue_adds_whole_elements_once(kind, capacity):
    for point in itertools.count():
        queue = filled(kind, 2, capacity=capacity)
        arguments = new_context(), queue, elements(2, 6)
        call = partial(operations.enqueue_many, *arguments, timeout_ms=0)
        if not is_interrupted(call, point):
            break
        assert drain(kind, queue) in ([0, 1], [*range(min(capacity, 6))]), point
    assert point > 5


def test_a_close_that_took_effect_releases_those_who_wait():
    for point in itertools.count():
        queue = filled("fifo", 0)
        waiting = Background(
            operations.dequeue, queue, component_types=TYPES, timeout_ms=-1
        )
        close = partial(
            operations.close, new_context(), queue, cancel_pending_enqueues=True
        )
        was_interrupted = is_interrupted(close, point)
        if not ops.queue_is_closed_v2(queue):
            close()
        assert "the queue is closed and empty" in str(waiting.error())
        if not was_interrupted:
            break
    assert point > 5
