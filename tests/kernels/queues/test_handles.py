"""Who shares a queue, and how long it lives."""

import gc
import pickle
import re

import numpy as np
import pytest

import opwright_tf as ops
from opwright_runtime import Graph, Session, errors, fresh_state
from opwright_runtime.arrays import dtypes

INTS = {"component_types": ["int32"]}


@pytest.fixture(autouse=True)
def _nothing_shared():
    with fresh_state():
        yield


def test_each_direct_call_without_a_name_makes_a_queue():
    first, second = ops.fifo_queue_v2(**INTS), ops.fifo_queue_v2(**INTS)
    ops.queue_enqueue_v2(first, [1])
    assert (ops.queue_size_v2(first), ops.queue_size_v2(second)) == (1, 0)


def test_a_name_is_shared_within_its_container_by_both_versions():
    ops.queue_enqueue_v2(ops.fifo_queue_v2(**INTS, shared_name="é"), [1])
    same = ops.fifo_queue(**INTS, shared_name="é", container="localhost", capacity=-5)
    assert same.tolist() == [b"localhost", "é".encode()]
    assert ops.queue_size(same) == ops.queue_size(["", "é"]) == 1
    assert ops.queue_size(ops.fifo_queue(**INTS, shared_name="é", container="b")) == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"capacity": 9}, "capacity -1, got 9"),
        ({"component_types": ["bool"]}, "component_types [int32], got [bool]"),
        ({"shapes": [[2]]}, "shapes [], got [[2]]"),
        ({"min_after_dequeue": 1}, "min_after_dequeue 0, got 1"),
        ({"seed": 2}, "seeds [1, 0], got [2, 0]"),
    ],
)
def test_sharers_must_agree(change, message):
    attrs = {**INTS, "shared_name": "q", "seed": 1}
    ops.random_shuffle_queue_v2(**attrs)
    message = f"the shared queue 'q' already exists with {message}"
    with pytest.raises(errors.InvalidArgumentError, match=re.escape(message)):
        ops.random_shuffle_queue_v2(**{**attrs, **change})


def test_no_seeds_attach_to_any_shuffle_queue_but_not_to_another_kind():
    ops.queue_enqueue(ops.random_shuffle_queue(**INTS, shared_name="q", seed=1), [1])
    assert ops.queue_size(ops.random_shuffle_queue(**INTS, shared_name="q")) == 1
    message = "with kind RandomShuffleQueue, got FIFOQueue"
    with pytest.raises(errors.InvalidArgumentError, match=message):
        ops.fifo_queue(**INTS, shared_name="q")


def test_a_string_handle_keeps_its_queue_alive_and_its_bare_text_does_not():
    handle = ops.fifo_queue(**INTS).copy()
    text = pickle.loads(pickle.dumps(handle))
    gc.collect()
    ops.queue_enqueue(text, [1])
    assert ops.queue_size(handle) == 1
    del handle
    gc.collect()
    message = r"there is no queue '_\w+' in container 'localhost'"
    with pytest.raises(errors.NotFoundError, match=message):
        ops.queue_size(text)


def test_a_handle_to_something_else_is_refused():
    with pytest.raises(errors.InvalidArgumentError, match="a queue, got one to dict"):
        ops.queue_size_v2(dtypes.make_handle({}))


@pytest.mark.parametrize("version", ["", "V2"])
@pytest.mark.parametrize(("name", "seen_elsewhere"), [("", 0), ("q", 2)])
def test_only_a_named_queue_reaches_other_sessions(version, name, seen_elsewhere):
    graph = Graph()
    queue = getattr(ops, f"FIFOQueue{version}")(graph, **INTS, shared_name=name)
    enqueue = getattr(ops, f"QueueEnqueue{version}")(graph, queue, [np.int32(1)])
    size = getattr(ops, f"QueueSize{version}")(graph, queue)
    session = Session(graph)
    session.run([enqueue])
    session.run([enqueue])
    assert session.run([size]) == [2]
    assert Session(graph).run([size]) == [seen_elsewhere]
