"""Expected values were recorded from TensorFlow 2.21, with seeds (1, 2) unless shown."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import opwright_tf as ops
from opwright_kernels.random import philox
from opwright_runtime import Graph, Session, errors, fresh_state

SEEDS = {"seed": 1, "seed2": 2}
FLOAT_OPS = [ops.random_uniform, ops.random_standard_normal, ops.truncated_normal]


@pytest.fixture(autouse=True)
def _streams_at_their_start():
    with fresh_state():
        yield


def test_the_first_block():
    expected = [0xE73404CF, 0x8CEDC5D3, 0x3F071736, 0x0A0AFDDD]
    assert philox.words((1, 2), 0, 4).tolist() == expected


def test_a_word_stream_skips_nothing():
    stream, counts = philox.WordStream((1, 2)), [1, 2, 4093, 1, 1, 9001, 3, 5000]
    got = np.concatenate([stream.read(count) for count in counts])
    assert np.array_equal(got, philox.words((1, 2), 0, sum(counts)))


@pytest.mark.parametrize(
    ("op", "dtype", "second_row", "tolerance"),
    [
        (0, "bfloat16", [0.75, 0.4765625, 0.328125], 0),
        (0, "float16", [0.34375, 0.0595703125, 0.541015625], 0),
        (0, "float32", [0.20280075, 0.08863032, 0.9726002], 1e-7),
        (
            0,
            "float64",
            [0.023839248391566148, 0.17306273261414407, 0.797812020345257],
            0,
        ),
        (1, "bfloat16", [0.36328125, -0.376953125, 2.171875], 0),
        (1, "float32", [0.36415315, -0.37713498, 2.1689472], 1e-6),
        (1, "float64", [0.819977974003726, -1.789135849200304, 0.5542519111382], 1e-14),
        (2, "float16", [0.3642578125, -0.94921875, 0.8798828125], 0),
        (2, "float32", [0.36415315, -0.9494025, 0.8800335], 1e-6),
        (2, "float64", [1.258673843024597, 0.924149792091895, 0.83371490751906], 1e-14),
    ],
)
def test_a_second_call_goes_on_in_the_stream(op, dtype, second_row, tolerance):
    _, second = (FLOAT_OPS[op]([2, 3], dtype=dtype, **SEEDS) for _ in range(2))
    assert second.dtype.name == dtype
    np.testing.assert_allclose(second[1].astype(float), second_row, 0, tolerance)


@pytest.mark.parametrize(
    ("dtype", "expected"),
    [
        (np.int32, [-1734341276, 598731129, -996710793]),
        (np.int64, [2571530618565299556, 1547823326055327351, 9023763603424218658]),
    ],
)
def test_integers_over_the_widest_range(dtype, expected):
    low, high = dtype(np.iinfo(dtype).min), dtype(np.iinfo(dtype).max)
    assert (
        ops.random_uniform_int([3], low, high, seed=-1, seed2=-2).tolist() == expected
    )


def test_an_empty_range_is_refused_unless_nothing_is_drawn():
    assert ops.random_uniform_int([2, 0], 5, -5).shape == (2, 0)
    message = "maxval.value = 5 .*; minval must be less than maxval"
    with pytest.raises(errors.InvalidArgumentError, match=message):
        ops.random_uniform_int([], 5, 5)


def test_a_shuffle_uses_no_words_when_there_is_nothing_to_move():
    for value in (np.int32(3), np.ones((1, 4), np.int32), np.ones((9, 0), np.int32)):
        assert np.array_equal(ops.random_shuffle(value, **SEEDS), value)
    assert [ops.random_shuffle(range(10), **SEEDS).tolist() for _ in range(2)] == [
        [9, 0, 8, 6, 1, 3, 7, 2, 4, 5],
        [8, 7, 4, 3, 2, 1, 9, 5, 6, 0],
    ]


def test_truncation_holds_for_many_values():
    values = ops.truncated_normal([100_001], dtype="float32", **SEEDS)
    assert np.abs(values).max() < 2
    assert values.std() == pytest.approx(0.8796, abs=0.01)


@pytest.mark.parametrize("op", FLOAT_OPS)
def test_scalars_and_empty_shapes(op):
    for shape in ((), (0,), (3, 0)):
        assert op(np.array(shape, np.int32), dtype="float64").shape == shape


@pytest.mark.parametrize("op", FLOAT_OPS)
def test_without_seeds_nothing_repeats(op):
    first = op([8], dtype="float32")
    with fresh_state():
        assert not np.array_equal(op([8], dtype="float32"), first)


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        (3, "shape must have shape [_], got []"),
        ([2, -1], "must give sizes of 0 or more, got [2, -1]"),
        ([2**40, 2**40], "[1099511627776, 1099511627776]"),
        ([0, 2**40, 2**40], "[0, 1099511627776, 1099511627776]"),
    ],
)
def test_bad_shapes_are_refused(shape, message):
    with pytest.raises(errors.InvalidArgumentError, match=re.escape(message)):
        ops.random_uniform(shape, dtype="float32")


def test_threads_share_out_one_nodes_stream():
    graph = Graph()
    node = ops.RandomUniform(graph, [4], dtype="float32", **SEEDS)
    alone, shared = Session(graph), Session(graph)
    expected = [alone.run([node])[0].tobytes() for _ in range(200)]
    with ThreadPoolExecutor(4) as pool:
        got = pool.map(lambda _: shared.run([node])[0].tobytes(), range(200))
    assert sorted(got) == sorted(set(expected))


def test_multinomial_gives_tensorflows_draws_call_after_call():
    logits = [[0.0, 1, 2], [1, 1, 0]]
    with fresh_state():
        calls = [ops.multinomial(logits, 5, seed=1, seed2=2).tolist() for _ in range(2)]
    assert calls == [
        [[1, 2, 1, 1, 2], [1, 1, 1, 1, 0]],
        [[2, 1, 1, 1, 2], [1, 1, 0, 1, 1]],
    ]
