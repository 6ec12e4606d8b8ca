"""The expected values are worked out by hand, or with plain numpy."""

import numpy as np
import pytest

import opwright_tf as ops


@pytest.mark.parametrize("length", [0, 1, 2, 7, 8, 1000])
@pytest.mark.parametrize(
    "op, side", [(ops.lower_bound, "left"), (ops.upper_bound, "right")]
)
def test_each_row_is_searched_alone(op, side, length):
    rng = np.random.default_rng(length)
    rows, values = np.sort(rng.integers(0, 9, (3, length))), rng.integers(
        -1, 10, (3, 50)
    )
    places = [row.searchsorted(x, side) for row, x in zip(rows, values, strict=True)]
    np.testing.assert_array_equal(op(rows, values), places)


def test_each_nan_is_unique_and_the_zeros_are_one_value():
    y, idx = ops.unique([-0.0, np.nan, 0.0, np.nan])
    assert (str(y.tolist()), idx.tolist()) == ("[-0.0, nan, nan]", [0, 1, 0, 2])
