"""Every kernel that accumulates, on more ones than a 16-bit total can count."""

from functools import partial

import numpy as np
import pytest

from opwright_tf import raw_ops as ops

N = 4096  # a running total stops at 256 in bfloat16, and at 2048 in float16
WINDOW = {"strides": [1] * 4, "padding": "VALID"}
STATISTIC = np.ones(1, "float32")


def batch_mean(ones):
    x = ones((1, N, 1, 1))
    x[:, ::2] = 0
    vectors = dict.fromkeys(("scale", "offset", "mean", "variance"), STATISTIC)
    return ops.FusedBatchNormV3(x=x, **vectors)[1]


def offset_gradient(ones):
    names = ("scale", "reserve_space_1", "reserve_space_2")
    x, vectors = ones((1, N, 1, 1)), dict.fromkeys(names, STATISTIC)
    return ops.FusedBatchNormGradV2(y_backprop=x, x=x, **vectors)[2]


CASES = {
    "AddN": (lambda ones: ops.AddN(inputs=[ones(2)] * N), N),
    "AddN of scalars": (lambda ones: ops.AddN(inputs=[ones(())] * N), N),
    "Sum": (lambda ones: ops.Sum(input=ones((N, 2)), axis=0), N),
    "Mean": (lambda ones: ops.Mean(input=ones((N, 2)), axis=0), 1),
    "MatMul": (lambda ones: ops.MatMul(a=ones((2, N)), b=ones((N, 2))), N),
    "BatchMatMul": (
        lambda ones: ops.BatchMatMulV2(x=ones((2, 1, N)), y=ones((N, 1))),
        N,
    ),
    "Einsum": (lambda ones: ops.Einsum(inputs=[ones((N, 2))], equation="ij->j"), N),
    "Softmax": (lambda ones: ops.Softmax(logits=ones((N, 2)).T), 1 / N),
    "LogSoftmax": (lambda ones: ops.LogSoftmax(logits=ones((N, 2)).T), -np.log(N)),
    "LRN": (
        lambda ones: ops.LRN(input=ones((1, 1, 1, N)), depth_radius=N, bias=0),
        1 / 64,
    ),
    "AvgPool": (
        lambda ones: ops.AvgPool(
            value=ones((1, N, 1, 2)), ksize=[1, N, 1, 1], **WINDOW
        ),
        1,
    ),
    "Conv2D": (
        lambda ones: ops.Conv2D(
            input=ones((1, 1, 1, N)), filter=ones((1, 1, N, 2)), **WINDOW
        ),
        N,
    ),
    "Depthwise": (
        lambda ones: ops.DepthwiseConv2dNative(
            input=ones((1, N, 1, 2)), filter=ones((N, 1, 2, 1)), **WINDOW
        ),
        N,
    ),
    "Conv2DBackpropInput": (
        lambda ones: ops.Conv2DBackpropInput(
            input_sizes=[1, 1, 1, 2],
            filter=ones((1, 1, 2, N)),
            out_backprop=ones((1, 1, 1, N)),
            **WINDOW,
        ),
        N,
    ),
    "FusedBatchNorm": (batch_mean, 0.5),
    "FusedBatchNormGrad": (offset_gradient, N),
}


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("compute, exact", CASES.values(), ids=CASES)
def test_the_result_is_rounded_once(dtype, compute, exact):
    result = compute(partial(np.ones, dtype=dtype))
    assert set(result.ravel()) == {result.dtype.type(exact)}


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_a_long_product_is_rounded_once(dtype):
    x = np.array([[129 / 128] * 2] * 600, dtype)
    assert set(ops.Prod(input=x, axis=0)) == {x.dtype.type((129 / 128) ** 600)}


@pytest.mark.parametrize("dtype, last", [("float16", 2048), ("bfloat16", 256)])
def test_cumsum_alone_keeps_its_total_in_16_bits_as_tensorflow_does(dtype, last):
    assert ops.Cumsum(x=np.ones(N, dtype), axis=0)[-1] == last


def test_a_float32_bin_keeps_growing():
    weights = np.float32([2**24, 1, 1])
    assert ops.Bincount(arr=[0, 0, 0], size=1, weights=weights).item() == 2**24 + 2
