"""A session's fused convolutions give what the separate ops give."""

import gc
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import opwright_tf as ops
from opwright_runtime import Graph, Session, errors, override_kernels


def run_traced(graph, fetches, feeds):
    """The results, and the op of each step that ran."""
    session, steps = Session(graph), []
    results = session.run(
        fetches, feeds, on_step=lambda node, _: steps.append(node.opcode)
    )
    return results, steps


def block(channels=16):
    graph = Graph()
    x = ops.Placeholder(graph, dtype="float32", name="x")
    padded = ops.Pad(graph, x, [[0, 0], [1, 1], [1, 1], [0, 0]])
    weights = np.ones((3, 3, channels, channels), "float32")
    conv = ops.Conv2D(
        graph, padded, weights, strides=[1] * 4, padding="VALID", name="conv"
    )
    biased = ops.BiasAdd(graph, conv, [-60.0] * channels, name="biased")
    other = ops.Placeholder(graph, dtype="float32", name="other")
    ops.Relu6(graph, ops.AddV2(graph, other, biased, name="sum"), name="y")
    return graph


ONES = np.ones((1, 2, 2, 16), "float32")


def test_a_whole_block_is_one_step():
    (y,), steps = run_traced(block(), ["y"], {"x": ONES, "other": ONES})
    assert steps == ["Conv2D"]
    np.testing.assert_array_equal(y, 5 * ONES)  # 4 taps of 16, less 60, and 1


def test_a_fetched_or_fed_tensor_ends_the_fusion():
    (y, biased), steps = run_traced(
        block(), ["y", "biased"], {"x": ONES, "other": ONES}
    )
    assert (steps, y.max(), biased.max()) == (["Conv2D", "AddV2", "Relu6"], 5, 4)
    feeds = {"x": ONES, "other": ONES, "biased": ONES}
    assert run_traced(block(), ["y"], feeds)[0][0].max() == 2


def test_an_overridden_op_is_not_fused():
    with override_kernels({ops.Relu6: np.negative}):
        (y,), _ = run_traced(block(), ["y"], {"x": ONES, "other": ONES})
    assert y.max() == -5


def test_other_shapes_are_prepared_for_or_refused_by_the_right_node():
    session = Session(block())
    assert session.run(["y"], {"x": ONES, "other": ONES})[0].max() == 5
    assert session.run(["y"], {"x": ONES, "other": -1})[0].max() == 3
    assert session.run(["y"], {"x": ONES[:, :1], "other": ONES})[0].max() == 0
    with pytest.raises(
        errors.InvalidArgumentError, match=r"node 'sum' \(AddV2\): x and y"
    ):
        session.run(["y"], {"x": ONES, "other": [1, 2, 3]})
    with pytest.raises(errors.InvalidArgumentError, match=r"node 'Pad' \(Pad\)"):
        session.run(["y"], {"x": ONES[0], "other": ONES})


@pytest.mark.parametrize(
    ("op", "weights"),
    [
        (ops.Conv2D, np.ones((3, 3, 128, 128), "float32")),
        (ops.Conv2D, np.broadcast_to(np.float64(1), (3, 3, 128, 128))),
        (ops.DepthwiseConv2dNative, np.ones((33, 33, 128, 1), "float32")),
    ],
)
def test_plans_sessions_and_shapes_share_one_copy_of_a_filter(op, weights):
    graph = Graph()
    x = ops.Placeholder(graph, dtype=weights.dtype)
    y = op(graph, x, weights, strides=[1] * 4, padding="SAME")

    def run(session, size):
        images = np.ones((1, size, 1, 128), weights.dtype)
        return session.run([y] * size, {x: images})[0]

    run(Session(graph), 1)  # compiles
    gc.collect()
    tracemalloc.start()
    try:
        sessions = [Session(graph), Session(graph)]
        firsts = [run(s, size).flat[0] for s in sessions for size in (1, 2)]
        held, _ = tracemalloc.get_traced_memory()
        for session in sessions:
            session.close()
        left, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    per_pixel = 128 if op is ops.Conv2D else 1
    assert firsts == [per_pixel, 2 * per_pixel] * 2
    assert left < weights.nbytes / 2 < held < 1.5 * weights.nbytes


def convolve_in_float64(x, filter, stride, dilation, depthwise):
    """Without padding."""
    extent = [(taps - 1) * dilation + 1 for taps in filter.shape[:2]]
    windows = np.lib.stride_tricks.sliding_window_view(x, extent, (1, 2))
    windows = windows[:, ::stride, ::stride, :, ::dilation, ::dilation].astype(float)
    sums = np.einsum("nhwcij,ijck->nhwck", windows, filter.astype(float))
    return sums.reshape(*sums.shape[:3], -1) if depthwise else sums.sum(3)


@settings(max_examples=150)
@given(
    shape=st.tuples(
        *[st.integers(1, n) for n in (2, 9, 9)], st.sampled_from([1, 3, 16, 21])
    ),
    taps=st.tuples(st.integers(1, 3), st.integers(1, 3)) | st.just((3, 3)),
    depth=st.sampled_from([1, 2, 16, 24, 33]),
    stride=st.integers(1, 3),
    dilation=st.integers(1, 2),
    pads=st.lists(st.integers(0, 4), min_size=4, max_size=4),
    flags=st.tuples(*[st.booleans()] * 4),
)
def test_fused_convolutions_follow_the_formula(
    shape, taps, depth, stride, dilation, pads, flags
):
    depthwise, channels_first, has_residual, has_relu = flags
    random = np.random.default_rng(0)
    x = random.standard_normal(shape, "float32")
    x.flat[0] = np.nan
    depth = 1 + depth % 2 if depthwise else depth
    filter = random.standard_normal((*taps, shape[3], depth), "float32")
    lacking = [
        max((t - 1) * dilation + 1 - n, 0)
        for t, n in zip(taps, shape[1:3], strict=True)
    ]
    paddings = np.array([[0, 0], pads[:2], pads[2:], [0, 0]], "int32")
    paddings[1:3, 1] += lacking
    wanted = convolve_in_float64(
        np.pad(x, paddings), filter, stride, dilation, depthwise
    )
    bias = random.standard_normal(wanted.shape[3], "float32")
    residual = random.standard_normal(wanted.shape, "float32")
    wanted = wanted + bias + has_residual * residual

    axes, layout = ([0, 3, 1, 2], "NCHW") if channels_first else ([0, 1, 2, 3], "NHWC")
    graph = Graph()
    images, other = (ops.Placeholder(graph, dtype="float32") for _ in range(2))
    y = (ops.DepthwiseConv2dNative if depthwise else ops.Conv2D)(
        graph,
        ops.Pad(graph, images, paddings[axes]),
        filter,
        strides=np.array([1, stride, stride, 1])[axes],
        dilations=np.array([1, dilation, dilation, 1])[axes],
        padding="VALID",
        data_format=layout,
    )
    y = ops.BiasAdd(graph, y, bias, data_format=layout)
    y = ops.Add(graph, y, other) if has_residual else y
    y = ops.Relu(graph, y) if has_relu else y
    feeds = {images: x.transpose(axes), other: residual.transpose(axes)}
    (got,), steps = run_traced(graph, [y], feeds)
    assert len(steps) == 1
    wanted = np.maximum(wanted, 0) if has_relu else wanted
    np.testing.assert_allclose(got, wanted.transpose(axes), rtol=1e-5, atol=5e-5)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((300, 70), (70, 200)),
        ((1, 3000), (3000, 1500)),
        ((1, 5, 99, 99), (2, 1, 99, 99)),
    ],
)
def test_a_matrix_product_in_pieces(left, right):
    random = np.random.default_rng(0)
    x, y = (random.integers(-3, 4, shape) for shape in (left, right))
    got = ops.batch_mat_mul_v2(x.astype("float32"), y.astype("float32"))
    np.testing.assert_array_equal(got, x @ y)
