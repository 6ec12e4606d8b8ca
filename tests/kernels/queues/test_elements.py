"""What goes in and comes out, and what is refused."""

import re
import weakref

import numpy as np
import pytest

import opwright_tf as ops
from opwright_kernels.random import philox
from opwright_runtime import errors
from opwright_runtime.arrays import dtypes
from tests.kernels.queues.model import ShuffleList

INTS = {"component_types": ["int32"]}


def refused(message):
    return pytest.raises(errors.InvalidArgumentError, match=re.escape(message))


@pytest.mark.parametrize("shapes", [[], [[2]]])
@pytest.mark.parametrize("create", [ops.fifo_queue_v2, ops.random_shuffle_queue_v2])
def test_arrays_are_copied_both_ways(create, shapes):
    queue, values = create(**INTS, shapes=shapes), np.ones((2, 2), np.int32)
    ops.queue_enqueue_v2(queue, [values[:, 0]])
    ops.queue_enqueue_many_v2(queue, [values])
    values[:] = 0
    got = [ops.queue_dequeue_v2(queue, **INTS)[0] for _ in range(3)]
    ops.queue_enqueue_many_v2(queue, [values])
    assert np.array_equal(got, np.ones((3, 2)))


@pytest.mark.parametrize("shapes", [[], [[]]])
@pytest.mark.parametrize("dtype", ["bfloat16", "bool", "complex64", "qint8", "string"])
def test_scalars_keep_their_dtype(dtype, shapes):
    value = np.full((), b"a\0" if dtype == "string" else 1, dtypes.to_numpy(dtype))
    queue = ops.fifo_queue_v2(component_types=[dtype], shapes=shapes)
    ops.queue_enqueue_v2(queue, [value])
    ops.queue_enqueue_many_v2(queue, [value[None]])
    for _ in range(2):
        (got,) = ops.queue_dequeue_v2(queue, component_types=[dtype])
        assert (got.dtype, got.shape, got.item()) == (value.dtype, (), value.item())


def test_a_queue_lets_go_of_what_has_left():
    types = {"component_types": ["resource"]}
    queue, payload = ops.fifo_queue_v2(**types, shapes=[[]]), set()
    for _ in range(2):
        ops.queue_enqueue_v2(queue, [dtypes.make_handle(payload)])
    ops.queue_dequeue_v2(queue, **types)
    ops.queue_dequeue_many_v2(queue, 1, **types)
    alive = weakref.ref(payload)
    del payload
    assert alive() is None


def test_elements_without_values_are_counted():
    queue = ops.random_shuffle_queue_v2(**INTS, shapes=[[0]], capacity=2**62)
    ops.queue_enqueue_many_v2(queue, [np.zeros((2, 0), np.int32)])
    assert ops.queue_size_v2(queue) == 2
    assert ops.queue_dequeue_many_v2(queue, 2, **INTS)[0].shape == (2, 0)


def test_the_shuffle_order_carries_on_across_many_batches():
    queue = ops.random_shuffle_queue_v2(**INTS, shapes=[[]], seed=-7, seed2=0)
    expected = ShuffleList(philox.words((-7, 0), 0, 15_000).tolist())
    for start in range(0, 15_000, 1500):
        ops.queue_enqueue_many_v2(queue, [range(start, start + 1500)])
        expected.extend(range(start, start + 1500))
        (got,) = ops.queue_dequeue_many_v2(queue, 1301, **INTS)
        assert got.tolist() == [expected.take() for _ in range(1301)]


def test_unseeded_queues_differ():
    orders = set()
    for _ in range(2):
        queue = ops.random_shuffle_queue_v2(**INTS, shapes=[[]])
        ops.queue_enqueue_many_v2(queue, [range(50)])
        orders.add(ops.queue_dequeue_many_v2(queue, 50, **INTS)[0].tobytes())
    assert len(orders) == 2


def test_padding_fills_with_zero_false_and_empty_text():
    types = {"component_types": ["int32", "bool", "string", "int32"]}
    queue = ops.padding_fifo_queue_v2(**types, shapes=[[2, None], [None], [None], []])
    ops.queue_enqueue_v2(queue, [[[1], [2]], [True, True], ["a"], 1])
    ops.queue_enqueue_v2(queue, [[[3, 4], [5, 6]], [True], ["b", "c"], 2])
    assert [part.tolist() for part in ops.queue_dequeue_many_v2(queue, 2, **types)] == [
        [[[1, 0], [2, 0]], [[3, 4], [5, 6]]],
        [[True, True], [True, False]],
        [[b"a", b""], [b"b", b"c"]],
        [1, 2],
    ]
    empty = ops.queue_dequeue_many_v2(queue, 0, **types)
    assert [part.shape for part in empty] == [(0, 2, 0), (0, 0), (0, 0), (0,)]


def test_equal_priorities_leave_in_heap_order_and_a_closed_queue_gives_the_rest():
    queue = ops.priority_queue_v2(**INTS, shapes=[[]])
    ops.queue_enqueue_many_v2(queue, [np.zeros(6, np.int64), range(6)])
    ops.queue_close_v2(queue)
    types = {"component_types": ["int64", "int32"]}
    with pytest.raises(errors.OutOfRangeError, match="holds only 6 of the 9 wanted"):
        ops.queue_dequeue_many_v2(queue, 9, **types)
    got = ops.queue_dequeue_up_to_v2(queue, 9, **types)
    assert got[1].tolist() == [0, 2, 5, 4, 1, 3]


def test_a_priority_queue_needs_no_shapes_but_a_scalar_priority():
    queue = ops.priority_queue_v2(**INTS, shapes=[])
    ops.queue_enqueue_v2(queue, [np.int64(2), [1, 2]])
    ops.queue_enqueue_v2(queue, [np.int64(1), [3]])
    with refused("components[0] must have shape [], got [1]"):
        ops.queue_enqueue_v2(queue, [np.int64([1]), [3]])
    got = ops.queue_dequeue_v2(queue, component_types=["int64", "int32"])
    assert [part.tolist() for part in got] == [1, [3]]


def test_a_priority_queue_may_hold_priorities_alone():
    queue = ops.priority_queue_v2(shapes=[])
    ops.queue_enqueue_many_v2(queue, [np.int64([3, 1, 2])])
    got = ops.queue_dequeue_many_v2(queue, 3, component_types=["int64"])
    assert got[0].tolist() == [1, 2, 3]


PAIR = {"component_types": ["int64", "float32"]}
ONE = np.int64(1)


@pytest.mark.parametrize(
    ("op", "arguments", "attrs", "message"),
    [
        ("Enqueue", [[ONE]], {}, "each of the queue's dtypes (int64, float32), got 1"),
        ("Enqueue", [[1, [1.0]]], {}, "pass an array such as np.array(value, 'int64')"),
        ("Enqueue", [[ONE, ["a"]]], {}, "must be float32, as the queue is, got string"),
        ("Enqueue", [[ONE, 1.0]], {}, "components[1] must have shape [1], got []"),
        ("EnqueueMany", [[ONE, [1.0]]], {}, "must have shape [B, _...], got []"),
        ("EnqueueMany", [[ONE[None], [1.0]]], {}, "must have shape [1, 1], got [1]"),
        ("EnqueueMany", [[[1, 2], [[1.0]]]], {}, "B = 2 (from components[0])"),
        ("Dequeue", [], INTS, "must be the queue's, [int64, float32], got [int32]"),
        ("DequeueUpTo", [1], INTS, "component_types must be the queue's"),
        ("DequeueMany", [-1], PAIR, "n must not be negative, got -1"),
        ("DequeueMany", [[1]], PAIR, "n must have shape [], got [1]"),
        ("Dequeue", [], {**PAIR, "timeout_ms": -2}, "-2; timeout_ms must be 0 or more"),
    ],
)
def test_a_refused_call_changes_nothing(op, arguments, attrs, message):
    queue = ops.fifo_queue_v2(**PAIR, shapes=[[], [1]])
    ops.queue_enqueue_v2(queue, [ONE, [1.0]])
    with refused(message):
        getattr(ops.raw_ops, f"Queue{op}V2")(queue, *arguments, **attrs)
    assert ops.queue_size_v2(queue) == 1


def test_even_an_empty_batch_needs_shapes():
    with refused("the queue must be created with shapes to give batches"):
        ops.queue_dequeue_many_v2(ops.fifo_queue_v2(**INTS), 0, **INTS)


@pytest.mark.parametrize(
    ("op", "attrs", "message"),
    [
        ("FIFO", {"shapes": [[], []]}, "each of the 1 component_types, got 2"),
        ("FIFO", {"shapes": [[None]]}, "shapes[0] must be fully known, got [?]"),
        ("FIFO", {"shapes": [[2**40, 2**40]]}, "must hold at most 2**48 values"),
        ("FIFO", {"shared_name": "_a"}, "must not start with '_', got '_a'"),
        ("FIFO", {"container": "a_b"}, "container must hold only ASCII letters"),
        ("FIFO", {"container": "a\n"}, "container must hold only ASCII letters"),
        ("FIFO", {"container": "-a"}, "not start with '/' or '-', got '-a'"),
        ("PaddingFIFO", {}, "each of the 1 component_types, got 0"),
        ("PaddingFIFO", {"shapes": [None]}, "shapes[0] must have a known rank"),
        ("Priority", {"shapes": [[None]]}, "shapes[0] must be fully known"),
        ("RandomShuffle", {"min_after_dequeue": -1}, "must not be negative, got -1"),
        ("RandomShuffle", {"capacity": 0}, "must be less than capacity (0), got 0"),
    ],
)
@pytest.mark.parametrize("version", ["", "V2"])
def test_bad_attrs_are_refused(op, version, attrs, message):
    with refused(message):
        getattr(ops.raw_ops, f"{op}Queue{version}")(**INTS, **attrs)
