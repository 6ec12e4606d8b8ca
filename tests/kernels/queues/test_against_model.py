"""Any sequence of calls, blocked ones included, must act as the model does."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import opwright_tf as ops
from opwright_kernels.queues import operations
from opwright_kernels.random import philox
from tests.kernels.queues import model
from tests.kernels.queues.background import Background, new_context

TYPES = ("int64", "string")
OPS = [
    *["enqueue", "enqueue_many"] * 5,
    *["dequeue", "dequeue_many", "dequeue_up_to", "cancel"] * 3,
    *["close", "close_now"],
]


def make_queues(kind, capacity, reserve):
    attrs = {"component_types": TYPES, "shapes": [[], []], "capacity": capacity}
    if kind == "shuffle":
        attrs["capacity"] = capacity = (
            capacity if capacity < 0 else capacity + 1 + reserve
        )
        handle = ops.random_shuffle_queue_v2(
            **attrs, min_after_dequeue=reserve, seed=3, seed2=4
        )
        items = model.ShuffleList(philox.words((3, 4), 0, 5000).tolist())
        return handle, model.ModelQueue(items, capacity, reserve)
    if kind == "priority":
        handle = ops.priority_queue_v2(
            component_types=["string"], shapes=[[]], capacity=capacity
        )
        return handle, model.ModelQueue(model.HeapList(), capacity, 0)
    return ops.fifo_queue_v2(**attrs), model.ModelQueue(model.FifoList(), capacity, 0)


def start(handle, request):
    if request.op.startswith("close"):
        now = request.op == "close_now"
        return Background(operations.close, handle, cancel_pending_enqueues=now)
    kernel = getattr(operations, request.op)
    if request.op.startswith("dequeue"):
        n = [] if request.op == "dequeue" else [np.array(request.n, np.int32)]
        return Background(kernel, handle, *n, component_types=TYPES, timeout_ms=-1)
    components = [
        np.array([element[index] for element in request.elements], dtype)
        for index, dtype in enumerate([np.int64, object])
    ]
    if request.op == "enqueue":
        components = [array.reshape(()) for array in components]
    return Background(kernel, handle, components, timeout_ms=-1)


def compare_finished(pending):
    for request, call in list(pending.items()):
        if request.outcome is None:
            assert not call.done()
            continue
        del pending[request]
        error = call.error()
        assert (type(error).__name__ if error else "ok") == request.outcome
        if request.op.startswith("dequeue") and not error:
            columns = [array.ravel().tolist() for array in call.result()]
            assert list(zip(*columns, strict=True)) == request.elements


@pytest.mark.parametrize("kind", ["fifo", "shuffle", "priority"])
@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(
    capacity=st.sampled_from([-1, 0, 1, 3, 8]),
    reserve=st.integers(0, 3),
    steps=st.lists(
        st.tuples(st.sampled_from(OPS), st.integers(0, 9)), min_size=8, max_size=30
    ),
)
def test_calls_match_the_model(kind, capacity, reserve, steps):
    handle, expected = make_queues(kind, capacity, reserve)
    elements = ((i * i % 5, b"%d" % i) for i in itertools.count())
    pending = {}
    for op, n in [*steps, ("close_now", 0), ("dequeue_up_to", 1000)]:
        if op != "cancel":
            n = 1 if op in ("enqueue", "dequeue") else n
            request = model.Request(op, n=n if op.startswith("dequeue") else 0)
            if op.startswith("enqueue"):
                request.elements = list(itertools.islice(elements, n))
            pending[request] = start(handle, request)
            expected.submit(request)
        elif pending:
            request = list(pending)[n % len(pending)]
            pending[request].cancel()
            expected.cancel(request)
        compare_finished(pending)
        assert operations.size(new_context(), handle) == len(expected.items)
        assert operations.is_closed(new_context(), handle) == expected.closed
    assert not pending
