import numpy as np
import pytest

import opwright_tf as ops
from tests.models.building import Network, op_counts

FOLDED = {"Conv2D": 1, "BiasAdd": 1}


@pytest.fixture
def net():
    return Network()


def spelt_out(net, x, shape):
    scale, offset, mean, variance = (
        net.op("Reshape", values, shape) for values in net.statistics()
    )
    factor = net.op("Mul", net.op("Rsqrt", net.op("AddV2", variance, 1e-3)), scale)
    shift = net.op("Sub", offset, net.op("Mul", mean, factor))
    return net.op("AddV2", net.op("Mul", x, factor), shift)


def test_the_folded_weights_by_hand():
    net = Network(shape=(1, 1, 1, 1))
    conv = net.conv(net.x, np.float32([[[[3, 5]]]]))
    biased = net.op("BiasAdd", conv, [1, 2])
    statistics = [4, 9], [10, 20], [3, 1], [3, 8]
    norm = net.op("FusedBatchNorm", biased, *statistics, epsilon=1, is_training=False)
    bias_add = net.optimized(norm).node(norm.name)
    assert bias_add.value.node.filter.node.value.ravel().tolist() == [6, 15]
    assert bias_add.bias.node.value.tolist() == [6, 23]


@pytest.mark.parametrize("data_format", ["NHWC", "NCHW"])
@pytest.mark.parametrize(
    "opcode, weights, channels",
    [
        ("Conv2D", (2, 2, 4, 4), 4),
        ("DepthwiseConv2dNative", (2, 2, 4, 3), 12),
        ("Conv2DBackpropInput", (2, 2, 4, 4), 4),
    ],
)
def test_each_convolution_takes_a_bias_and_a_norm(
    net, opcode, weights, channels, data_format
):
    attrs = {"data_format": data_format, "strides": [1] * 4, "padding": "SAME"}
    inputs = [net.x, net.values(*weights)]
    if opcode == "Conv2DBackpropInput":
        inputs = [[2, 4, 4, 4], *inputs[::-1]]
    layer = net.op(opcode, *inputs, **attrs)
    biased = net.op("BiasAdd", layer, net.values(channels), data_format=data_format)
    y = net.op("Relu", net.norm(biased, channels, data_format=data_format))
    assert op_counts(net.optimized(y)) == {opcode: 1, "BiasAdd": 1, "Relu": 1}


@pytest.mark.parametrize("transpose_b", [False, True])
def test_a_matrix_product_takes_either_form(transpose_b):
    net = Network(shape=(None, 4))
    dense = net.op("MatMul", net.x, net.values(4, 4), transpose_b=transpose_b)
    folded = {"MatMul": 1, "BiasAdd": 1}
    assert op_counts(net.optimized(spelt_out(net, dense, [4]))) == folded
    fused = net.norm(net.op("Reshape", dense, [-1, 1, 1, 4]))
    assert op_counts(net.optimized(fused)) == {**folded, "Reshape": 1}


@pytest.mark.parametrize(
    "data_format, shape", [("NHWC", [4]), ("NHWC", [1, 1, 1, 4]), ("NCHW", [4, 1, 1])]
)
def test_the_spelt_out_form(net, data_format, shape):
    y = spelt_out(net, net.conv(net.x, data_format=data_format), shape)
    assert op_counts(net.optimized(y)) == FOLDED


def test_operands_on_either_side(net):
    flipped = net.op("Sub", net.values(4), net.op("Mul", 3.0, net.conv(net.x)))
    y = net.op("RealDiv", flipped, net.statistics()[0])
    assert op_counts(net.optimized(y)) == FOLDED
    inverse = net.op("RealDiv", net.values(4), net.conv(net.x))
    assert op_counts(net.optimized(inverse))["RealDiv"] == 1


def test_shared_weights_and_biases_serve_each_layer(net):
    weights = ops.Const(net.graph, value=net.values(2, 2, 4, 4), dtype="float32")
    bias = ops.Const(net.graph, value=net.values(4), dtype="float32")
    layers = [net.op("BiasAdd", net.conv(net.x, weights), bias) for _ in range(3)]
    small = net.optimized(net.norm(layers[0]), net.norm(layers[1]), layers[2], weights)
    assert op_counts(small) == {"Conv2D": 3, "BiasAdd": 3}


def test_half_precision():
    net = Network(dtype="float16")
    assert op_counts(net.optimized(net.norm(net.conv(net.x)), tolerance=2e-3)) == FOLDED


def test_a_fold_inside_a_branch_stays_on_it(net):
    switch = net.op("Switch", net.x, net.op("Placeholder", dtype="bool", name="flag"))
    norm = net.norm(net.conv(net.x))
    net.graph.add_control_edge(net.op("Identity", switch), norm.scale.node)
    y = net.op("Merge", [norm, switch.outputs.output_true])
    for net.feeds["flag:0"] in (False, True):
        assert "FusedBatchNormV3" not in op_counts(net.optimized(y))


def fed_weights(net, conv):
    net.feeds[conv.filter.name] = net.values(2, 2, 4, 4)
    return [net.norm(conv)]


def used_statistic(net, conv):
    norm = net.norm(conv)
    return [net.op("AddV2", norm, norm.outputs.batch_mean)]


def negative_variance(net, conv):
    norm = net.norm(conv)
    norm.variance = [1, 1, -1, 1]
    return [norm]


@pytest.mark.parametrize(
    "build",
    [
        lambda net, conv: [net.op("AddV2", net.norm(conv), conv)],
        lambda net, conv: [net.norm(conv), conv],
        lambda net, conv: [net.norm(conv, is_training=True)],
        lambda net, conv: [net.norm(conv, data_format="NCHW")],
        lambda net, conv: [net.norm(net.op("Relu", conv))],
        lambda net, conv: [net.norm(net.x)],
        lambda net, conv: net.norm(conv).outputs[:2],
        lambda net, conv: [net.norm(net.op("Reshape", conv, [2, 4, 8, 2]), 2)],
        fed_weights,
        used_statistic,
        negative_variance,
    ],
)
def test_a_norm_that_cannot_be_folded_stays(net, build):
    small = net.optimized(*build(net, net.conv(net.x)))
    assert op_counts(small)["FusedBatchNormV3"] == 1


@pytest.mark.parametrize("shape", [(4, 1), (4, 4), (2, 1, 1, 1), (1, 1, 1, 1, 4)])
def test_a_multiplier_that_is_not_per_channel_stays(net, shape):
    y = net.op("Mul", net.conv(net.x), net.values(*shape))
    assert op_counts(net.optimized(y))["Mul"] == 1


def test_a_multiplier_that_widens_one_channel_stays(net):
    y = net.op("Mul", net.conv(net.x, net.values(1, 1, 4, 1)), net.values(3))
    assert op_counts(net.optimized(y))["Mul"] == 1
