"""The expected values are worked out by hand."""

import numpy as np
import pytest

import opwright_tf as ops
from opwright_runtime import errors
from tests.kernels.parsing.encoding import example

PAIR = example({b"x": np.float32([1, 2])})


def dense(messages, shape, default, names=()):
    serialized, names = np.array(messages, object), np.array(names, object)
    found = ops.parse_example(
        serialized, names, [], ["x"], [default], sparse_types=[], dense_shapes=[shape]
    )
    return found.dense_values[0].tolist()


def test_a_feature_of_any_length_is_padded_to_the_longest():
    messages = [PAIR, b"", example({b"x": np.float32([3, 4, 5, 6])})]
    assert dense(messages, [None, 2], 9.0) == [
        [[1, 2], [9, 9]],
        [[9, 9], [9, 9]],
        [[3, 4], [5, 6]],
    ]


def test_a_feature_of_no_dtype_takes_the_default():
    assert dense([example({b"x": None}), PAIR], [2], [7.0, 8]) == [[7, 8], [1, 2]]


def test_of_messages_end_to_end_the_last_feature_wins():
    later = example({b"x": np.float32([3, 4]), b"\xff": np.int64([1])})
    assert dense([PAIR + later], [2], np.float32([])) == [[3, 4]]


def test_a_scalar_gives_results_without_a_batch_axis():
    texts = np.array([b"a\0", b""], object)
    message = example({b"s": texts, b"n": np.int64([-(2**63)])})
    indices, values, shapes, numbers, _, _ = ops.parse_example_v2(
        np.array(message, object),
        [],
        ["s"],
        ["n"],
        [],
        [np.int64([])],
        num_sparse=1,
        sparse_types=["string"],
        ragged_value_types=[],
        ragged_split_types=[],
        dense_shapes=[[]],
    )
    found = [each[0].tolist() for each in (indices, values, shapes, numbers)]
    assert found == [[[0], [1]], [b"a\0", b""], [2], -(2**63)]


@pytest.mark.parametrize(
    "message, shape, default, words",
    [
        (b"\n\x05a", [2], [0.0, 0], r"serialized\[0\] \(first\) is not an Example"),
        (b"", [2], np.float32([]), "feature 'x' is missing, and has no default"),
        (PAIR, [2], np.int64([0, 0]), "feature 'x' must be int64, got float32"),
        (PAIR, [], 0.0, "must have 1 values, got 2"),
        (PAIR, [None, 3], 0.0, "a multiple of 3 values, got 2"),
        (PAIR, [2], 0.0, r"must be empty or have shape \[2\]"),
        (PAIR, [None], [0.0, 0], "one element to pad with"),
        (PAIR, [1, None], 0.0, "only the first size"),
    ],
)
def test_an_error_names_its_cause(message, shape, default, words):
    with pytest.raises(errors.InvalidArgumentError, match=words):
        dense([message], shape, default, names=[b"first"])
