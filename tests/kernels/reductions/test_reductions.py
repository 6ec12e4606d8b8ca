import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import opwright_tf as ops
from opwright_runtime import infer
from opwright_runtime.arrays.dtypes import GROUPS
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import TensorInfo

INF, NAN = np.inf, np.nan


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "complex64"])
@pytest.mark.parametrize("step", [1, 2])
def test_a_long_mean_across_rows_does_not_drift(dtype, step):
    x = np.full((300_001, 4), 0.1, dtype)[:, ::step]
    assert_allclose(ops.mean(x, 0).astype(complex), x[0].astype(complex), rtol=5e-7)


@pytest.mark.parametrize("axes", [[0], [2], [3], [1, 2], [0, 2], [3, 1, 2, 0], []])
def test_large_sums_over_any_axes(axes):
    x = np.random.default_rng(0).integers(-9, 9, (3, 7, 45, 64))
    result = ops.sum(x.astype("float32"), axes, keep_dims=True)
    assert_array_equal(result, x.sum(tuple(axes), keepdims=True))


def test_integer_mean_sums_wide_and_rounds_toward_zero():
    assert ops.mean([[-3, -4], [3, 4]], 1).tolist() == [-3, 3]
    assert ops.mean(np.int32([2**31 - 1] * 3), 0) == 2**31 - 1
    assert ops.mean(np.uint64([2**62 + 1] * 3), 0) == 2**62 + 1


def test_integer_sums_and_products_wrap():
    assert ops.sum(np.int8([100, 100]), 0) == -56
    assert ops.prod(np.uint8([16, 17]), 0) == 16


@pytest.mark.parametrize(
    ("op", "dtype", "expected"),
    [
        (ops.sum, "float32", 0),
        (ops.prod, "bfloat16", 1),
        (ops.mean, "float32", NAN),
        (ops.mean, "int32", 0),
        (ops.mean, "complex64", 0),
        (ops.max, "bfloat16", -INF),
        (ops.min, "float64", INF),
        (ops.max, "int8", -128),
        (ops.min, "uint64", 2**64 - 1),
        (ops.all, "bool", True),
        (ops.any, "bool", False),
    ],
)
def test_reducing_no_values(op, dtype, expected):
    assert_array_equal(op(np.zeros((0, 2), dtype), 0).tolist(), [expected] * 2)


@pytest.mark.parametrize("dtype", GROUPS["floats"])
def test_nan_spreads_to_extremes_but_is_never_their_index(dtype):
    x = np.array([NAN, 2, 3, 1], dtype)
    assert np.isnan([ops.max(x, 0).item(), ops.min(x, 0).item()]).all()
    assert (ops.arg_max(x, 0), ops.arg_min(x, 0)) == (2, 3)
    assert ops.top_kv2(x, 4).indices.tolist() == [2, 1, 3, 0]


def test_exclusive_cumsum_is_not_spoilt_by_its_own_element():
    assert ops.cumsum([1.0, INF], 0, exclusive=True).tolist() == [0, 1]
    assert ops.cumsum(np.zeros((0, 2)), 0, exclusive=True).shape == (0, 2)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "bfloat16", "float32"])
@pytest.mark.parametrize("k", [0, 1, 40, 200])
def test_top_k_puts_the_earlier_of_equal_values_first(dtype, k):
    choices = np.array([-128, 0, 1, 2, 3, 4, 5, 127]).astype(dtype)
    x = np.random.default_rng(k).choice(choices, (3, 200))
    result = ops.top_kv2(x, k)
    for row, values, indices in zip(x.tolist(), *result, strict=True):
        best = sorted(range(200), key=row.__getitem__, reverse=True)[:k]
        assert indices.tolist() == best
        assert values.tolist() == [row[index] for index in best]


def test_top_k_at_the_highest_rank():
    x = np.array([1, 3, 2], ndmin=64)
    assert_array_equal(ops.top_kv2(x, 2).values, x[..., 1:], strict=True)


@pytest.mark.parametrize(
    ("op", "shape", "index", "attrs", "message"),
    [
        (ops.sum, (2, 3), [0, -2], {}, r"\[0, -2\].*must not repeat an axis"),
        (ops.mean, (2, 3), 2, {}, r"axis 2 must be in \[-2, 2\)"),
        (ops.cumsum, (), 0, {}, "x.rank = 0 and axis.value = 0"),
        (ops.arg_max, (0, 2), 0, {}, "input must not be empty along the axis"),
        (ops.arg_max, (40_000,), 0, {"output_type": "int16"}, "'int16', .* 40000"),
        (ops.top_kv2, (40_000,), 1, {"index_type": "int16"}, "'int16', .* 40000"),
        (ops.top_kv2, (3,), 4, {}, "k.value = 4 and L = 3"),
        (ops.top_kv2, (3,), -1, {}, "0 <= k.value .* = -1"),
    ],
)
def test_bad_arguments(op, shape, index, attrs, message):
    with pytest.raises(InvalidArgumentError, match=message):
        op(np.zeros(shape), index, **attrs)


@pytest.mark.parametrize(
    ("axis_shape", "keep_dims", "expected"),
    [
        ((), False, (None, None)),
        ((None,), False, None),
        ((None,), True, (None, 1, None)),
        ((3,), True, (1, 1, 1)),
        ((0,), False, (4, 1, 5)),
    ],
)
def test_what_unknown_axes_leave_known(axis_shape, keep_dims, expected):
    inputs = {
        "input": TensorInfo(shape=(4, 1, 5)),
        "axis": TensorInfo(shape=axis_shape),
    }
    assert infer(ops.sum, inputs, keep_dims=keep_dims)["output"].shape == expected
