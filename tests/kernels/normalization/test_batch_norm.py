import tracemalloc

import numpy as np
import pytest

import opwright_tf as ops
from opwright_runtime import errors

TOLERANCES = {"float32": 2e-6, "float16": 1e-3, "bfloat16": 8e-3}
# Ragged last rows, chunks that end inside a plane, one channel, and planes of one value.
LAYOUTS = [
    ("NHWC", (2, 3, 5, 7)),
    ("NHWC", (3, 211, 223, 3)),
    ("NHWC", (2, 9, 11, 301)),
    ("NHWC", (1, 201, 203, 1)),
    ("NCHW", (3, 5, 173, 179)),
    ("NCHW", (131, 67, 2, 3)),
    ("NCHW", (9, 5, 1, 1)),
    ("NDHWC", (2, 3, 2, 3, 4)),
    ("NCDHW", (2, 3, 2, 3, 4)),
]


class Case:
    """Drawn arguments, and the float64 formulas for them."""

    def __init__(self, data_format, shape, dtype="float32"):
        rng = np.random.default_rng(0)
        self.axis = len(shape) - 1 if data_format.endswith("C") else 1
        self.others = tuple(axis for axis in range(len(shape)) if axis != self.axis)
        self.x, self.dy = rng.normal(1, 2, (2, *shape)).astype(dtype)
        self.vectors = rng.uniform(0.5, 2, (4, shape[self.axis])).astype("float32")
        self.tolerance = TOLERANCES[dtype]

    def spread(self, vector):
        return np.expand_dims(vector.astype(float), self.others)

    def check(self, got, wanted, tolerance=2e-6):
        wanted = wanted.reshape(got.shape)
        atol = tolerance * np.abs(wanted).max()
        np.testing.assert_allclose(got.astype(float), wanted, rtol=0, atol=atol)


def normalize(values, **attrs):
    """The outputs for one channel with a scale of 1 and an offset of 5."""
    x = np.array(values, "float32").reshape(1, 1, -1, 1)
    mean, variance = attrs.pop("mean", 0), attrs.pop("variance", 1)
    return ops.fused_batch_norm(x, [1], [5], [mean], [variance], **attrs)


@pytest.mark.parametrize("is_training", [True, False])
@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize(("data_format", "shape"), LAYOUTS)
def test_forward_follows_the_formula(data_format, shape, dtype, is_training):
    case = Case(data_format, shape, dtype)
    out = ops.fused_batch_norm_v3(
        case.x,
        *case.vectors,
        epsilon=0.01,
        exponential_avg_factor=0.25,
        data_format=data_format,
        is_training=is_training,
    )
    x = case.x.astype(float)
    scale, offset, mean, variance = map(case.spread, case.vectors)
    moving_mean, moving_variance = mean, variance
    if is_training:
        mean = x.mean(case.others, keepdims=True)
        variance = x.var(case.others, keepdims=True)
        unbiased = x.var(case.others, keepdims=True, ddof=1)
        moving_mean = 0.75 * moving_mean + 0.25 * mean
        moving_variance = 0.75 * moving_variance + 0.25 * unbiased
    y = (x - mean) * scale / np.sqrt(variance + 0.01) + offset
    case.check(out.y, y, case.tolerance)
    case.check(out.batch_mean, moving_mean)
    case.check(out.batch_variance, moving_variance)
    case.check(out.reserve_space_1, mean)
    case.check(out.reserve_space_2, variance)


@pytest.mark.parametrize("is_training", [True, False])
@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize(("data_format", "shape"), LAYOUTS)
def test_gradient_follows_the_formula(data_format, shape, dtype, is_training):
    case = Case(data_format, shape, dtype)
    out = ops.fused_batch_norm_grad_v3(
        case.dy,
        case.x,
        *case.vectors,
        epsilon=0.01,
        data_format=data_format,
        is_training=is_training,
    )
    scale, mean, variance, _ = map(case.spread, case.vectors)
    dy, centred = case.dy.astype(float), case.x.astype(float) - mean
    r = 1 / np.sqrt(variance + 0.01)
    dx = dy
    if is_training:
        slope = (dy * centred).mean(case.others, keepdims=True) * r**2
        dx = dy - dy.mean(case.others, keepdims=True) - centred * slope
    case.check(out.x_backprop, dx * scale * r, case.tolerance)
    case.check(out.scale_backprop, (dy * centred * r).sum(case.others))
    case.check(out.offset_backprop, dy.sum(case.others))


@pytest.mark.parametrize("data_format", ["NHWC", "NCHW"])
def test_statistics_stay_accurate_for_a_large_mean_and_many_values(data_format):
    x = np.random.default_rng(0).normal(1e4, 0.01, (2, 2**20)).astype("float32")
    x[1, 0] = 0  # an outlier as the value that the sums are measured from
    wide = x.astype(float)
    batch = x[None, :, None] if data_format == "NCHW" else x.T[None, None]
    out = ops.fused_batch_norm(
        batch, [1, 1], [0, 0], [], [], epsilon=0, data_format=data_format
    )
    np.testing.assert_allclose(out.reserve_space_1, wide.mean(1), rtol=1e-7)
    np.testing.assert_allclose(out.reserve_space_2, wide.var(1), rtol=1e-6)
    y = out.y[0, :, 0] if data_format == "NCHW" else out.y[0, 0].T
    wanted = (wide - wide.mean(1, keepdims=True)) / wide.std(1, keepdims=True)
    np.testing.assert_allclose(y, wanted, rtol=1e-6, atol=1e-6)


def test_inference_subtracts_the_mean_first():
    out = normalize(
        [1e6 + 0.0625], mean=1e6, variance=1e-3, epsilon=1e-3, is_training=False
    )
    assert out.y.item() == pytest.approx(5 + 0.0625 / 0.002**0.5, rel=1e-6)


@pytest.mark.parametrize("values", [[np.inf, 1], [1, -np.inf], [np.nan, 1]])
def test_a_value_that_is_not_finite_spoils_its_channel_in_training(values):
    out = normalize(values)
    assert np.isnan(out.y).all() and np.isnan(out.batch_variance).all()
    np.testing.assert_array_equal(out.batch_mean, [sum(values)])


def test_a_value_that_is_not_finite_spoils_only_itself_in_inference():
    out = normalize([np.nan, np.inf, 1], epsilon=0, is_training=False)
    np.testing.assert_array_equal(out.y.ravel(), [np.nan, np.inf, 6])


@pytest.mark.parametrize(
    ("variance", "wanted"),
    [
        (0, [-np.inf, np.nan, np.inf]),
        (1e-40, [-np.inf, np.nan, np.inf]),
        (-1, [np.nan] * 3),
    ],
)
def test_the_variance_is_not_clamped(variance, wanted):
    out = normalize([-1, 0, 1], variance=variance, epsilon=0, is_training=False)
    np.testing.assert_array_equal(out.y.ravel(), wanted)


@pytest.mark.parametrize(("values", "variance"), [([7], 0), ([1e30, -1e30], np.inf)])
def test_one_value_or_an_overflowing_variance_gives_the_offset(values, variance):
    out = normalize(values)
    assert (out.y == 5).all()
    assert out.batch_variance == variance


def test_training_ignores_the_moving_statistics_when_the_factor_is_one():
    out = normalize([1, 3], mean=np.nan, variance=np.nan)
    assert (out.batch_mean, out.batch_variance) == (2, 2)


@pytest.mark.parametrize("is_training", [True, False])
def test_an_empty_batch(is_training):
    out = normalize([], is_training=is_training)
    assert out.y.shape == (1, 1, 0, 1)
    assert np.isnan(out[1:]).all()
    grad = ops.fused_batch_norm_grad(
        out.y, out.y, [1], [1], [1], is_training=is_training
    )
    assert (grad.scale_backprop, grad.offset_backprop) == (0, 0)


def test_strided_and_unaligned_inputs_give_the_same_and_are_not_changed():
    case = Case("NHWC", (2, 5, 6, 4))
    wanted = ops.fused_batch_norm(case.x, *case.vectors).y
    unaligned = np.frombuffer(b"\0" + case.x.tobytes(), "float32", offset=1)
    for x in np.asfortranarray(case.x), unaligned.reshape(case.x.shape):
        y = ops.fused_batch_norm(x, *np.asfortranarray(case.vectors)).y
        np.testing.assert_array_equal(y, wanted)
        np.testing.assert_array_equal(x, case.x)


@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize("data_format", ["NHWC", "NCHW"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_no_temporary_is_as_large_as_x(dtype, data_format, order):
    x = np.ones((8, 64, 32, 64), dtype, order)
    arguments = (x, *np.ones((4, 64), "float32"))
    ops.fused_batch_norm_v2(*arguments, data_format=data_format)
    tracemalloc.start()
    try:
        ops.fused_batch_norm_v2(*arguments, data_format=data_format)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert x.nbytes <= peak < 1.25 * x.nbytes


@pytest.mark.parametrize(
    ("shape", "attrs", "message"),
    [
        ((1, 2, 2), {}, r"x.rank in \(4, 5\) doesn't hold, with x.rank = 3"),
        (
            (1, 3, 1, 2),
            {"data_format": "NCHW"},
            r"scale must have shape \[C\] with C = 3 \(from x\), got \[2\]",
        ),
        ((1, 1, 1, 2), {"is_training": False}, "mean must have shape .* C = 2"),
        ((1, 1, 1, 2), {"exponential_avg_factor": 0.5}, "mean must have shape"),
    ],
)
def test_refuses_shapes_that_do_not_fit(shape, attrs, message):
    with pytest.raises(errors.InvalidArgumentError, match=message):
        ops.fused_batch_norm(np.ones(shape, "float32"), [1, 1], [0, 0], [], [], **attrs)


def test_the_gradient_must_be_shaped_like_x():
    x = np.ones((1, 2, 2, 1), "float32")
    with pytest.raises(errors.InvalidArgumentError, match="x must .*from y_backprop"):
        ops.fused_batch_norm_grad(x[:, :1], x, [1], [0], [1])


@pytest.mark.parametrize("shape", [(1, 301, 301, 48), (1, 1201, 1201, 3)])
def test_a_tensor_larger_than_the_cache_follows_the_formula(shape):
    random = np.random.default_rng(0)
    x, dy = random.standard_normal((2, *shape), "float32")
    scale, offset = random.uniform(1, 2, (2, shape[3])).astype("float32")
    out = ops.fused_batch_norm(x, scale, offset, [], [], epsilon=0)
    dx = ops.fused_batch_norm_grad(dy, x, scale, *out[3:], epsilon=0).x_backprop

    def mean(values):
        return values.mean((0, 1, 2), dtype=float)

    centred = x - mean(x)
    deviation = np.sqrt(mean(centred**2))
    unit = centred / deviation
    assert np.abs(out.y - (unit * scale + offset)).max() < 1e-5
    wanted = scale / deviation * (dy - mean(dy) - unit * mean(dy * unit))
    assert np.abs(dx - wanted).max() < 1e-5
