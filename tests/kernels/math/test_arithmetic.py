import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import opwright_tf as ops
from opwright_runtime.arrays.dtypes import GROUPS
from opwright_runtime.errors import InvalidArgumentError, UnimplementedError

INF, NAN = np.inf, np.nan


def test_float_floor_div_rounds_the_quotient_first():
    assert ops.floor_div(np.float64(1), 0.1) == 10


@pytest.mark.parametrize("op", [ops.floor_div, ops.floor_mod])
def test_integer_division_by_zero_is_refused_unless_nothing_is_divided(op):
    with pytest.raises(InvalidArgumentError, match="y must not hold 0 .* of int32"):
        op([1, 2], [1, 0])
    assert op(np.zeros(0, "int32"), [0]).shape == (0,)


def test_the_lowest_integer_divided_by_minus_one_wraps():
    assert ops.floor_div(np.int32(-(2**31)), -1) == -(2**31)
    assert ops.floor_mod(np.int32(-(2**31)), -1) == 0


def test_floor_mod_at_the_edges():
    result = ops.floor_mod([1.0, -1.0, 1.0, INF], [INF, INF, 0.0, 1.0])
    assert_array_equal(result, [1, INF, NAN, NAN])


def test_a_negative_integer_exponent_is_refused():
    with pytest.raises(InvalidArgumentError, match="y must not be negative.*got -1"):
        ops.pow([1, 2], -1)


@pytest.mark.parametrize("dtype", GROUPS["floats"])
def test_a_power_of_one_half_is_no_square_root(dtype):
    result = ops.pow(np.array([-INF, 4, -1], dtype), 0.5)
    assert_array_equal(result.astype(float), [INF, 2, NAN])


def test_squared_difference_of_complex_numbers_is_real():
    assert ops.squared_difference([1 + 2j], [3j]) == [2]


def test_add_n_does_not_broadcast():
    with pytest.raises(InvalidArgumentError, match=r"S = \[1\] .* got \[\]"):
        ops.add_n([[1.0], 2.0])


def test_add_n_of_one_tensor_is_a_copy():
    x = np.ones(3, "float32")
    assert not np.shares_memory(ops.add_n([x]), x)


def test_round_keeps_large_integers_exact():
    assert ops.round(np.int64(2**62 + 1)) == 2**62 + 1


def test_real_div_has_no_integer_kernel():
    with pytest.raises(UnimplementedError, match="no kernel for T = int32"):
        ops.real_div(7, 2)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_error_functions_of_strided_input_and_far_tails(dtype):
    x = np.array([[-INF, -0.5, 1e-20], [8, INF, NAN]], dtype).T
    for op, formula in ((ops.erf, math.erf), (ops.erfc, math.erfc)):
        assert_allclose(op(x), np.vectorize(formula)(x), rtol=1e-6)
        assert op(x[:0]).shape == (0, 2)
        assert op(x[0, 0]).shape == ()


def test_range_counts_in_its_own_dtype():
    assert len(ops.range(*np.float32([0, 0.6, 0.1]))) == 6


def test_range_may_span_a_whole_integer_dtype():
    result = ops.range(*np.int64([-(2**63), 2**63 - 1, 2**62]))
    assert result.tolist() == [-(2**63), -(2**62), 0, 2**62]


def test_range_takes_vectors_of_one_value():
    assert ops.range([0], [3], [1]).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((0, 5, 0), "delta must not be 0"),
        ((5, 0, 1), "must lead from start to limit, got start 5, limit 0 and delta 1"),
        ((0, 5, -1), "must lead from start to limit"),
        ((0.0, NAN, 1.0), "must lead from start to limit"),
        ((0.0, INF, 1.0), "must be finite in float32"),
        ((0, 2**62, 1), "and at most"),
        (([0, 1], 5, 1), r"start must be a scalar, got shape \[2\]"),
    ],
)
def test_bad_ranges(arguments, message):
    with pytest.raises(InvalidArgumentError, match=message):
        ops.range(*arguments)


def test_fake_quant_of_an_empty_range_gives_zeros():
    assert ops.fake_quant_with_min_max_vars([-1.0, 2.0], 0, 0).tolist() == [0, 0]


def test_fake_quant_gives_whole_multiples_of_its_step():
    step = np.float32(1) / np.float32(2**14 - 2)
    result = ops.fake_quant_with_min_max_vars(
        [-0.17116253, -0.22941794], -1, 0, num_bits=14, narrow_range=True
    )
    assert_array_equal(result, np.float32([-2804, -3758]) * step)


@pytest.mark.parametrize("bits", [1, 17])
def test_fake_quant_limits_its_bits(bits):
    with pytest.raises(InvalidArgumentError, match=f"<= 16 .* num_bits = {bits}"):
        ops.fake_quant_with_min_max_vars([1.0], 0, 1, num_bits=bits)
