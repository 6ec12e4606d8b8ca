import ml_dtypes
import numpy as np
import pytest

import opwright_tf as ops
from opwright_runtime import errors


def reference(reduce, x, ksize, strides, pads):
    """`reduce` must skip NaN, which stands for the padding."""
    x = np.pad(x.astype(float), [(0, 0), *pads, (0, 0)], constant_values=np.nan)
    windows = np.lib.stride_tricks.sliding_window_view(x, tuple(ksize), (1, 2))
    return reduce(windows[:, :: strides[0], :: strides[1]], axis=(4, 5))


@pytest.mark.parametrize("data_format", ["NHWC", "NCHW"])
@pytest.mark.parametrize(
    ("op", "reduce", "padding"),
    [
        (ops.max_pool, np.nanmax, "SAME"),
        (ops.max_pool, np.nanmax, "VALID"),
        (ops.max_pool, np.nanmax, "EXPLICIT"),
        (ops.avg_pool, np.nanmean, "SAME"),
        (ops.avg_pool, np.nanmean, "VALID"),
    ],
)
def test_pools_in_every_geometry(op, reduce, padding, data_format):
    rng = np.random.default_rng(0)
    order = ["NHWC".index(axis) for axis in data_format]
    for reach in [6] * 40 + [90] * 2:
        ksize, strides = rng.integers(1, 5, (2, 2))
        sizes = rng.integers(0, reach, 2) + (1 if padding == "SAME" else ksize)
        x = rng.normal(size=(2, *sizes, rng.choice([1, 3, 37]))).astype("float32")
        attrs, pads = {}, np.zeros((2, 2), int)
        if padding == "SAME":
            total = np.maximum((-(-sizes // strides) - 1) * strides + ksize - sizes, 0)
            pads = np.stack([total // 2, total - total // 2], 1)
        elif padding == "EXPLICIT":
            pads = rng.integers(0, ksize[:, None], (2, 2))
            pairs = np.array([(0, 0), *pads, (0, 0)])[order]
            attrs = {"explicit_paddings": pairs.ravel().tolist()}
        got = op(
            x.transpose(order),
            ksize=np.array([1, *ksize, 1])[order].tolist(),
            strides=np.array([1, *strides, 1])[order].tolist(),
            padding=padding,
            data_format=data_format,
            **attrs,
        )
        wanted = reference(reduce, x, ksize, strides, pads).transpose(order)
        assert got.shape == wanted.shape
        np.testing.assert_allclose(got, wanted, rtol=0, atol=1e-6)


def max_of_pairs(values, dtype):
    x = np.array(values, dtype).reshape(1, 1, -1, 1)
    pair = [1, 1, 2, 1]
    return ops.max_pool(x, ksize=pair, strides=pair, padding="SAME").ravel().tolist()


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_max_pool_skips_nan_and_stops_at_the_lowest_finite_value(dtype):
    values = [np.nan, 1, 2, np.nan, np.nan, np.nan, -np.inf, -np.inf, np.inf]
    lowest = float(ml_dtypes.finfo(dtype).min)
    assert max_of_pairs(values, dtype) == [1, 2, lowest, lowest, np.inf]


@pytest.mark.parametrize("dtype", ["int8", "uint8", "uint16", "int32", "int64"])
def test_max_pool_is_exact_at_the_integer_limits(dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    assert max_of_pairs([high - 2, high - 1, low], dtype) == [high - 1, low]


def test_max_pool_over_channels_that_come_first():
    x = np.array([1, 8, 7, 2, np.nan, 3, 4, 5], "float32").reshape(1, 4, 1, 2)
    pair = [1, 2, 1, 1]
    got = ops.max_pool(x, ksize=pair, strides=pair, padding="SAME", data_format="NCHW")
    assert got.tolist() == [[[[7, 8]], [[4, 5]]]]


def test_max_pool_of_channel_vectors():
    x = np.random.default_rng(0).integers(-99, 99, (2, 2, 2, 3, 4), "int8")

    def pool(window):
        layout = {"padding": "VALID", "data_format": "NCHW_VECT_C"}
        return ops.max_pool(x, ksize=window, strides=window, **layout)

    np.testing.assert_array_equal(pool([1, 1, 2, 1]), x.max(2, keepdims=True))
    pairs = np.maximum(x[..., ::2], x[..., 1::2])
    wanted = np.concatenate([pairs[:, :1], pairs[:, 1:]], axis=4)
    np.testing.assert_array_equal(pool([1, 2, 1, 1]), wanted)


def test_avg_pool_sums_float16_in_float32():
    x = np.full((1, 60, 60, 1), 1.5, "float16")
    assert ops.avg_pool(x, ksize=x.shape, strides=[1] * 4, padding="VALID") == 1.5


@pytest.mark.parametrize("op", [ops.max_pool, ops.avg_pool])
@pytest.mark.parametrize("shape", [(0, 2, 2, 1), (1, 0, 2, 1), (1, 2, 2, 0)])
def test_empty_images(op, shape):
    x = np.ones(shape, "float32")
    assert op(x, ksize=[1, 3, 3, 1], strides=[1] * 4, padding="SAME").shape == shape


@pytest.mark.parametrize(
    ("attrs", "error", "message"),
    [
        ({"ksize": [1, 0, 1, 1]}, errors.InvalidArgumentError, r"min\(ksize\) >= 1"),
        ({"ksize": [1, 1, 4, 1]}, errors.InvalidArgumentError, "width must fit"),
        ({"ksize": [2, 1, 1, 1]}, errors.UnimplementedError, "1 for the batch"),
        ({"ksize": [1, 1, 1, 2]}, errors.UnimplementedError, "move by its own depth"),
        (
            {"ksize": [1, 1, 1, 3], "strides": [1, 1, 1, 3]},
            errors.UnimplementedError,
            "C = 4 .* depth = 3.* must divide the channel axis",
        ),
        (
            {"padding": "EXPLICIT", "explicit_paddings": [0, 0, 1, 0, 0, 0, 0, 0]},
            errors.InvalidArgumentError,
            "smaller than the window",
        ),
        (
            {"data_format": "NCHW_VECT_C"},
            errors.InvalidArgumentError,
            r"\[N, C, H, W, V\]",
        ),
    ],
)
def test_max_pool_refuses(attrs, error, message):
    plain = {"ksize": [1] * 4, "strides": [1] * 4, "padding": "VALID"}
    with pytest.raises(error, match=message):
        ops.max_pool(np.ones((1, 2, 2, 4), "float32"), **plain | attrs)


def test_avg_pool_does_not_pool_channels():
    pair = [1, 1, 1, 2]
    with pytest.raises(errors.UnimplementedError, match="1 for the channels"):
        ops.avg_pool([[[[1.0, 2.0]]]], ksize=pair, strides=pair, padding="VALID")
