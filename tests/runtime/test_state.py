"""State is kept just where a kernel has stored some."""

import contextlib
import gc
import tracemalloc

import numpy as np
import pytest

import opwright_tf as ops
from opwright_runtime import (
    Graph,
    KernelContext,
    Session,
    fresh_state,
    override_kernels,
)
from opwright_runtime.calls.cache import MAX_ENTRIES
from opwright_runtime.calls.state import LazyStore, Store

EACH_SCOPE = pytest.mark.parametrize("scope", [contextlib.nullcontext, fresh_state])


def count_alive(kind):
    gc.collect()
    return sum(issubclass(type(item), kind) for item in gc.get_objects())


@EACH_SCOPE
def test_a_timeout_that_counts_down_leaves_nothing_behind(scope):
    before = count_alive(Store | KernelContext)
    with scope():
        queue = ops.fifo_queue_v2(component_types=["int32"])
        for left in range(6 * MAX_ENTRIES, 0, -1):
            ops.queue_enqueue_v2(queue, [np.ones((), "int32")], timeout_ms=left)
        # Each remembered call has a context and a store for two scopes.
        assert count_alive(Store | KernelContext) - before < 5 * MAX_ENTRIES


def test_nor_does_one_on_a_node():
    graph = Graph()
    queue = ops.FIFOQueueV2(graph, component_types=["int32"])
    enqueue, session = ops.QueueEnqueueV2(graph, queue, [1]), Session(graph)
    before = count_alive(Store)
    for left in range(100, 0, -1):
        enqueue.timeout_ms = left
        session.run([enqueue])
    assert count_alive(Store) - before < 10
    assert session.run([ops.QueueSizeV2(graph, queue)]) == [100]


@EACH_SCOPE
def test_stored_state_outlives_the_remembered_calls(scope):
    def count(context, shape, *, seed, **attrs):
        calls = context.state.find("calls")
        if seed == -12345:
            context.state.get("calls", list).append(None)
        return np.full(shape, len(calls or ()), "float32")

    def call(seed, shape=()):
        return ops.random_uniform(shape, dtype="float32", seed=seed).sum()

    with scope(), override_kernels({ops.RandomUniform: count}):
        assert (call(-12345), call(-12345, [1])) == (0, 2)
        assert not any(call(-seed) for seed in range(1, 2 * MAX_ENTRIES))
        assert call(-12345) == 3


def test_a_counter_takes_few_bytes_and_keeps_its_count():
    owner, seeds = Store(), range(1, 3001)
    LazyStore(owner, ("op", (0,))).advance(1)
    tracemalloc.start()
    try:
        assert not any(LazyStore(owner, ("op", (n,))).advance(n) for n in seeds)
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < 50 * len(seeds)
    assert [LazyStore(owner, ("op", (n,))).advance(0) for n in seeds] == [*seeds]
    assert LazyStore(owner, ("other op", (1,))).advance(0) == 0


def test_a_seeded_stream_goes_on_after_many_other_seeds():
    def draw(seed):
        return ops.random_uniform([2], dtype="float32", seed=seed).tolist()

    with fresh_state():
        uninterrupted = [draw(1), draw(1)]
    before = count_alive(Store)
    with fresh_state():
        first = draw(1)
        for seed in range(2, 6 * MAX_ENTRIES):
            draw(seed)
        assert count_alive(Store) - before < 3 * MAX_ENTRIES
        assert [first, draw(1)] == uninterrupted
