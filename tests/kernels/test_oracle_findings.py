"""Calls on which `make oracle` once disagreed with TensorFlow, or does so on purpose."""

import ml_dtypes
import numpy as np
import pytest

import opwright_tf as ops
from opwright_runtime import errors

IMAGE = np.ones((1, 2, 2, 2), "float32")
FILTER = np.ones((1, 1, 2, 2), "float32")
WINDOW = {"strides": [1, 1, 1, 1], "padding": "SAME"}


@pytest.mark.parametrize(
    ("op", "inputs", "attr", "error"),
    [
        (ops.conv2d, (IMAGE, FILTER), "strides", errors.UnimplementedError),
        (ops.conv2d, (IMAGE, FILTER), "dilations", errors.UnimplementedError),
        (
            ops.conv2d_backprop_input,
            (IMAGE.shape, FILTER, IMAGE),
            "strides",
            errors.UnimplementedError,
        ),
        (
            ops.depthwise_conv2d_native,
            (IMAGE, FILTER),
            "strides",
            errors.InvalidArgumentError,
        ),
    ],
)
def test_a_step_over_channels_gets_tensorflows_error_class(op, inputs, attr, error):
    with pytest.raises(error, match=f"{attr} must be 1 for the batch and the channels"):
        op(*inputs, **WINDOW | {attr: [1, 1, 1, 2]})


def test_oversized_pads_are_invalid_even_for_a_window_over_channels():
    with pytest.raises(errors.InvalidArgumentError, match="smaller than the window"):
        ops.max_pool(
            IMAGE,
            ksize=[1, 1, 1, 2],
            strides=[1, 1, 1, 2],
            padding="EXPLICIT",
            explicit_paddings=[0, 0, 1, 0, 0, 0, 0, 0],
        )


def test_a_window_over_channels_skips_nan():
    depth = [1, 1, 1, 2]
    pooled = ops.max_pool(
        [[[[np.nan, 3.0]]]], ksize=depth, strides=depth, padding="VALID"
    )
    assert pooled.item() == 3


def test_erf_of_a_huge_number_is_one():
    assert ops.erf(np.array([1e308, -1e308])).tolist() == [1, -1]


def test_a_subnormal_quotient_is_not_flushed_to_zero():
    assert ops.floor_div(np.finfo("float32").tiny, np.float32(-4)) == -1


def test_arg_max_takes_an_int16_axis():
    assert ops.arg_max([[1, 3, 2]], np.int16(1)).tolist() == [1]


def test_the_gradient_of_an_empty_volume_keeps_its_shape():
    x = np.zeros((2, 0, 3, 4, 1), "float32")
    gradients = ops.fused_batch_norm_grad(x, x, [1.0], [0.0], [1.0])
    assert gradients.x_backprop.shape == x.shape


def test_unpack_into_nothing_still_checks_the_size():
    with pytest.raises(errors.InvalidArgumentError, match="num = 0, value.shape = .2."):
        ops.unpack([1, 2], num=0)


def test_gather_nd_takes_8_bit_floats():
    params = np.array([1, 2], ml_dtypes.float8_e5m2)
    assert ops.gather_nd(params, [1]) == 2


def test_an_empty_filter_is_fine_for_an_empty_result():
    assert ops.conv2d(IMAGE, FILTER[:0, :, :, :0], **WINDOW).shape == (1, 2, 2, 0)


def test_nan_stays_within_the_radius_of_lrn():
    result = ops.lrn([[[[np.nan, 0.0]]]], depth_radius=0)
    assert np.isnan(result).ravel().tolist() == [True, False]


def test_einsum_holds_a_label_to_a_size_of_zero():
    with pytest.raises(errors.InvalidArgumentError, match="one size, got 0 and 1"):
        ops.einsum([[], [1.0]], equation="i,i->")


def test_an_empty_input_gives_zeros_whatever_the_filter():
    pads = {"padding": "EXPLICIT", "explicit_paddings": [0, 0, 1, 0, 0, 0, 0, 0]}
    result = ops.depthwise_conv2d_native(IMAGE[:, :0], FILTER * np.nan, **WINDOW | pads)
    assert result.tolist() == [[[[0] * 4] * 2]]


def test_softplus_in_bfloat16_turns_to_its_asymptote_where_tensorflow_does():
    assert ops.softplus(np.array([2.875, 1.6328125], "bfloat16")).tolist() == [
        2.875,
        1.8125,
    ]


def test_log1p_of_complex_minus_one_has_no_imaginary_part():
    assert ops.log1p(np.complex64(-1)) == complex(-np.inf, 0)
