import numpy as np
import pytest

import opwright_tf as ops
from opwright_runtime import errors

RESIZES = [ops.resize_bilinear, ops.resize_nearest_neighbor]
MODES = [{}, {"align_corners": True}, {"half_pixel_centers": True}]


def interpolation_matrix(old, new, align_corners=False, half_pixel_centers=False):
    positions = np.arange(new) * old / new
    if align_corners:
        positions = np.linspace(0, old - 1, new)
    elif half_pixel_centers:
        positions = (np.arange(new) + 0.5) * old / new - 0.5
    return np.array([np.interp(positions, range(old), row) for row in np.eye(old)])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("size", [(1, 1), (3, 20), (7, 2), (101, 99)])
def test_bilinear_interpolates_along_both_axes(size, mode):
    x = np.random.default_rng(0).normal(size=(2, 7, 5, 22)).astype("float32")[..., ::2]
    rows = interpolation_matrix(7, size[0], **mode)
    columns = interpolation_matrix(5, size[1], **mode)
    wanted = np.einsum("nhwc,hy,wx->nyxc", x, rows, columns, optimize=True)
    np.testing.assert_allclose(ops.resize_bilinear(x, size, **mode), wanted, atol=1e-5)


def test_bilinear_at_the_same_size_only_casts():
    x = np.array([np.inf, 1, 2], "float16").reshape(1, 1, 3, 1)
    got = ops.resize_bilinear(x, [1, 3])
    np.testing.assert_array_equal(got, x.astype("float32"), strict=True)


@pytest.mark.parametrize(
    ("mode", "old", "wanted"),
    [
        ({}, 3, [0, 0, 1, 1, 2]),
        ({}, 5, [0, 2]),
        ({"align_corners": True}, 3, [0, 1, 1, 2, 2]),  # halves round up
        ({"align_corners": True}, 3, [0]),
        ({"half_pixel_centers": True}, 3, [0, 0, 1, 2, 2]),
        ({"half_pixel_centers": True}, 5, [1, 3]),
    ],
)
def test_nearest_picks_rows_and_columns(mode, old, wanted):
    x = np.arange(old * old).reshape(1, old, old, 1)
    got = ops.resize_nearest_neighbor(x, [len(wanted)] * 2, **mode)
    np.testing.assert_array_equal(got, x[:, wanted][:, :, wanted], strict=True)


@pytest.mark.parametrize("op", RESIZES)
def test_an_empty_batch(op):
    assert op(np.ones((0, 2, 2, 1), "float32"), [3, 4]).shape == (0, 3, 4, 1)


@pytest.mark.parametrize("op", RESIZES)
@pytest.mark.parametrize(
    ("shape", "size", "attrs", "message"),
    [
        ((1, 0, 2, 1), [1, 1], {}, "images must have a height, a width and a channel"),
        ((1, 2, 2, 0), [1, 1], {}, "images must have a height, a width and a channel"),
        ((1, 2, 2, 1), [0, 1], {}, r"\[0, 1\]; size must be positive"),
        ((1, 2, 2, 1), [1, 1], MODES[1] | MODES[2], "and half_pixel_centers = True"),
    ],
)
def test_refuses(op, shape, size, attrs, message):
    with pytest.raises(errors.InvalidArgumentError, match=message):
        op(np.ones(shape, "float32"), size, **attrs)


@pytest.mark.parametrize("op", RESIZES)
def test_a_result_beyond_any_memory_is_refused_at_once(op):
    with pytest.raises(errors.InvalidArgumentError, match="too large to exist"):
        op([[[[1.0]]]], [2**31 - 1] * 2)
