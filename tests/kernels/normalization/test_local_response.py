import numpy as np
import pytest

import opwright_tf as ops
from opwright_runtime import errors


@pytest.mark.parametrize("beta", [0.5, 0.75, 1.0])
@pytest.mark.parametrize("radius", [0, 2, 2**31 - 1])
def test_follows_the_formula(radius, beta):
    x = np.random.default_rng(0).normal(size=(2, 50, 51, 13)).astype("float32")
    near = np.abs(np.arange(13) - np.arange(13)[:, None]) <= radius
    wanted = x / (2 + 0.1 * (x.astype(float) ** 2 @ near)) ** beta
    got = ops.lrn(x, depth_radius=radius, bias=2, alpha=0.1, beta=beta)
    np.testing.assert_allclose(got, wanted, rtol=2e-6)


def test_infinity_reaches_only_its_neighbours():
    got = ops.lrn([[[[np.inf, 1, 1, 1, 1]]]], depth_radius=1, beta=1)
    np.testing.assert_allclose(got.ravel(), [np.nan, 0, 1 / 4, 1 / 4, 1 / 3])


@pytest.mark.parametrize(("beta", "wanted"), [(1, -0.25), (2, np.nan)])
def test_a_negative_base_as_in_tensorflow_without_a_warning(beta, wanted):
    got = ops.lrn(np.ones((1, 400, 400, 1), "float32"), bias=-5, beta=beta)
    np.testing.assert_array_equal(got, wanted)


def test_no_channels():
    assert ops.lrn(np.ones((1, 2, 2, 0), "float32")).shape == (1, 2, 2, 0)


def test_refuses_a_negative_radius():
    with pytest.raises(errors.InvalidArgumentError, match="0 <= depth_radius .* = -1"):
        ops.lrn([[[[1.0]]]], depth_radius=-1)
