import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import opwright_tf as ops
from opwright_runtime.arrays.dtypes import GROUPS
from opwright_runtime.errors import InvalidArgumentError

INF, NAN = np.inf, np.nan


@pytest.mark.parametrize("dtype", GROUPS["floats"])
@pytest.mark.parametrize(
    ("op", "expected"),
    [
        (ops.relu, [0, 0, 1024, INF, NAN]),
        (ops.relu6, [0, 0, 6, 6, NAN]),
        (ops.elu, [-1, -1, 1024, INF, NAN]),
        (ops.softplus, [0, 0, 1024, INF, NAN]),
        (ops.sigmoid, [0, 0, 1, 1, NAN]),
        (ops.tanh, [-1, -1, 1, 1, NAN]),
    ],
)
def test_extremes_in_vectors_and_scalars(op, expected, dtype):
    x = np.array([-INF, -1024, 1024, INF, NAN], dtype)
    assert_array_equal(op(x).astype(float), expected)
    assert_array_equal([op(value).item() for value in x], expected)


@pytest.mark.parametrize("op", [ops.sigmoid, ops.softplus])
def test_the_negative_tail_keeps_its_relative_accuracy(op):
    assert_allclose(op([-30.0, -80.0]), np.exp([-30, -80]), rtol=1e-6)


@pytest.mark.parametrize(
    ("alpha", "expected"), [(2, [-2, 1, INF]), (0, [0, 1, INF]), (-1, [1, 1, INF])]
)
def test_leaky_relu_with_unusual_slopes(alpha, expected):
    assert ops.leaky_relu([-1.0, 1.0, INF], alpha=alpha).tolist() == expected


def test_leaky_relu_reads_alpha_as_float32():
    assert ops.leaky_relu(np.float64(-1)).item() == -float(np.float32(0.2))


@pytest.mark.parametrize("dtype", GROUPS["floats"])
def test_softmax_ignores_masked_logits_and_takes_empty_rows(dtype):
    logits = np.array([-INF, 3], dtype)
    assert ops.softmax(logits).tolist() == [0, 1]
    assert ops.log_softmax(logits).tolist() == [-INF, 0]
    assert ops.softmax(np.zeros((2, 0), dtype)).shape == (2, 0)


def test_softmax_rounds_the_distance_from_the_maximum_to_bfloat16():
    result = ops.softmax(np.array([80, 0.25], "bfloat16"))
    assert_allclose(result[1].item(), np.exp(-80), rtol=2**-7)


def test_softmax_is_accurate_along_a_long_strided_axis():
    logits = np.full((200_000, 2), -2.3, "float32")
    logits[0] = 0
    assert_allclose(ops.softmax(logits.T).sum(-1, dtype=float), 1, rtol=2e-6)


def test_channels_first_bias_is_on_axis_one_at_any_rank():
    result = ops.bias_add(np.zeros((1, 2, 1, 1, 1, 2)), [1, 2], data_format="NCHW")
    assert result.ravel().tolist() == [1, 1, 2, 2]


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ((1,), r"value must have shape \[N, S..., C\], got \[1\]"),
        ((2, 3), r"bias .* C = 3 \(from value\), got \[1\]"),
    ],
)
def test_bias_does_not_broadcast(shape, message):
    with pytest.raises(InvalidArgumentError, match=message):
        ops.bias_add(np.zeros(shape), [1])


def test_a_complex_sigmoid_does_not_overflow():
    x = np.array([-400 + 300j, 400 + 300j], "complex64")
    assert ops.sigmoid(x).tolist() == [0, 1]
