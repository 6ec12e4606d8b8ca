"""The expected values are worked out by hand, or with plain numpy."""

import numpy as np
import pytest

import opwright_tf as ops
from opwright_runtime import errors, vjp


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_a_long_segment_stays_accurate(dtype):
    table, ids = np.full((1, 2), 0.1, dtype), np.zeros(300_000, "int32")
    assert (ops.sparse_segment_mean(table, ids, ids) == table).all()


def test_segments_of_a_strided_table():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(3, 5, 100)).T
    indices, ids = rng.integers(0, 100, 500), np.sort(rng.integers(0, 900, 500))
    sums = [table[indices[ids == k]].sum(0) for k in range(ids[-1] + 1)]
    np.testing.assert_allclose(ops.sparse_segment_sum(table, indices, ids), sums)


def test_a_reshape_keeps_all_64_bits_of_a_position():
    indices, shape = ops.sparse_reshape([[2**31 - 1, 2**31 - 1]], [2**31, 2**31], [-1])
    assert (indices.tolist(), shape.tolist()) == ([[2**62 - 1]], [2**62])


def test_narrow_coordinates_do_not_overflow_their_position():
    indices, shape = np.int16([[299, 299]]), (300, 300)
    found = ops.tensor_scatter_update(np.zeros(shape), indices, [1.0])
    assert np.argwhere(found).tolist() == [[299, 299]]


def test_of_repeated_coordinates_the_last_has_the_value_and_the_gradient():
    inputs = {
        "sparse_indices": [1, 1],
        "output_shape": [3],
        "sparse_values": [5.0, 6],
        "default_value": 0,
    }
    assert ops.sparse_to_dense(**inputs, validate_indices=False).tolist() == [0, 6, 0]
    found = vjp(
        ops.sparse_to_dense, inputs, {"dense": [1, 2, 4]}, validate_indices=False
    )
    assert [array.tolist() for array in found.values()] == [[0, 2], 5]


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: ops.sparse_to_dense([1, 1], [3], 1, 0), r"got \[1\] after \[1\]"),
        (lambda: ops.sparse_to_dense([[0, 3]], [2, 3], 1, 0), "must lie within"),
        (lambda: ops.sparse_fill_empty_rows([[2]], [1], [2], 0), "must lie within"),
        (lambda: ops.sparse_reshape([[0, 3]], [2, 3], [6]), "must lie within"),
        (lambda: ops.sparse_segment_sum([1.0], [1], [0]), "at most 0, got 1"),
    ],
)
def test_wrong_coordinates_are_refused(call, words):
    with pytest.raises(errors.InvalidArgumentError, match=words):
        call()
