"""The array ops' results. Each spec's examples are tested in generated/tests."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.testing import assert_array_equal

import opwright_tf as ops
from opwright_runtime import Graph, Session, errors


def counting(*shape):
    return np.arange(1, 1 + np.prod(shape, dtype=int), dtype="int32").reshape(shape)


@given(st.data(), hnp.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=4))
def test_strided_slice_is_python_indexing(data, shape):
    index = data.draw(hnp.basic_indices(shape, allow_newaxis=True))
    entries = index if isinstance(index, tuple) else (index,)
    ranges = [e if isinstance(e, slice) else slice(0, 0) for e in entries]

    def mask(test, items=entries):
        return sum(test(item) << bit for bit, item in enumerate(items))

    x = counting(*shape)
    arguments = {
        "begin": [
            e if isinstance(e, int) else r.start or 0
            for e, r in zip(entries, ranges, strict=True)
        ],
        "end": [r.stop or 0 for r in ranges],
        "strides": [r.step or 1 for r in ranges],
        "begin_mask": mask(lambda r: r.start is None, ranges),
        "end_mask": mask(lambda r: r.stop is None, ranges),
        "ellipsis_mask": mask(lambda e: e is ...),
        "new_axis_mask": mask(lambda e: e is None),
        "shrink_axis_mask": mask(lambda e: isinstance(e, int)),
    }
    assert_array_equal(ops.strided_slice(x, **arguments), x[index], strict=True)
    assert ops.StridedSlice(Graph(), x, **arguments).outputs[0].shape == x[index].shape


@pytest.mark.parametrize(
    ("old", "sizes", "new"),
    [
        ((0, 3), [0, -1], (0, 3)),
        ((0, 3), [0, 2, -1], (0, 2, 1)),
        ((0, 3), [2, -1], (2, 0)),
        ((0, 0), [0, -1], (0, 1)),
        ((1,), 1, (1,)),
        ((1, 1), [], ()),
    ],
)
def test_reshape_follows_tensorflow_at_the_edges(old, sizes, new):
    assert ops.reshape(counting(*old), sizes).shape == new


def test_axes_may_be_negative_and_squeeze_may_repeat_them():
    assert ops.squeeze(counting(1, 2, 1), axis=[0, -3, 0]).shape == (2, 1)
    assert ops.transpose(counting(2, 1), [-1, 0]).tolist() == [[1, 2]]


def test_nothing_is_checked_where_nothing_is_read():
    assert ops.gather_v2(counting(3, 0), [5], 0).shape == (1, 0)
    assert ops.reverse_v2(counting(0), [3]).shape == (0,)
    assert ops.reverse_v2(7, [3]) == 7


def test_the_zero_of_strings_is_empty():
    assert ops.pad([b"a"], [[1, 1]]).tolist() == [b"", b"a", b""]
    assert ops.space_to_batch_nd([[b"a"]], [2], [[1, 0]]).tolist() == [[b""], [b"a"]]
    found = ops.gather_nd([b"a"], [[0], [-1]], bad_indices_policy="IGNORE")
    assert found.tolist() == [b"a", b""]


def test_one_string_stays_a_tensor_with_all_its_bytes():
    words = [b"a\0", b"b"]
    for result in (
        ops.gather(words, 0),
        ops.gather_nd(words, [0]),
        ops.unpack(words, num=2)[0],
        ops.strided_slice(words, [0], [1], [1], shrink_axis_mask=1),
        ops.slice(words[0], [], []),
        ops.tile(words[0], []),
        ops.fill([], words[0]),
    ):
        assert (result.dtype, result.shape, result.item()) == (object, (), b"a\0")


def test_gather_with_batch_axes_and_other_axes_before_the_gathered_one():
    params, indices = counting(2, 2, 3, 2), np.array([[2, 0], [1, 1]], "int16")
    expected = [params[0][:, [2, 0]], params[1][:, [1, 1]]]
    assert_array_equal(ops.gather_v2(params, indices, -2, batch_dims=-1), expected)


def test_gather_nd_without_coordinates_repeats_params():
    assert ops.gather_nd([1, 2], np.zeros((2, 0), "int32")).tolist() == [[1, 2]] * 2


def test_narrow_index_dtypes_do_not_overflow():
    pieces = ops.split_v(counting(300), np.int8([100, 100, -1]), 0, num_split=3)
    assert [piece[0] for piece in pieces] == [1, 101, 201]
    assert ops.one_hot(np.uint8([255]), 300, 1, 0).argmax() == 255


def test_depth_blocks_in_every_layout():
    def vectors(x):
        batch, height, width, _ = x.shape
        return x.reshape(batch, height, width, -1, 4).transpose(0, 3, 1, 2, 4)

    deep = counting(2, 1, 3, 32)
    wide = ops.depth_to_space(deep, block_size=2)
    assert wide[1, 1, 4, 5] == deep[1, 0, 2, (1 * 2 + 0) * 8 + 5]
    layouts = {"NCHW": lambda x: x.transpose(0, 3, 1, 2), "NCHW_VECT_C": vectors}
    for name, lay_out in layouts.items():
        attrs = {"block_size": 2, "data_format": name}
        assert_array_equal(ops.depth_to_space(lay_out(deep), **attrs), lay_out(wide))
        assert_array_equal(ops.space_to_depth(lay_out(wide), **attrs), lay_out(deep))


def test_batch_blocks_count_positions_in_row_major_order():
    image = counting(2, 3, 6, 2)
    batches = ops.space_to_batch_nd(image, [2, 3], [[0, 1], [0, 0]])
    assert_array_equal(batches[(0 * 3 + 2) * 2 + 1], image[1, 0::2, 2::3])
    assert_array_equal(ops.batch_to_space_nd(batches, [2, 3], [[0, 1], [0, 0]]), image)


def test_an_empty_result_costs_nothing_however_large_its_other_sizes():
    assert ops.tile([[1]], np.int64([2**50, 0])).shape == (2**50, 0)
    assert ops.depth_to_space(counting(1, 0, 0, 0), block_size=2**40).size == 0


@pytest.mark.parametrize(
    "call",
    [
        lambda n: ops.fill(np.int64([n, n]), 1.0),
        lambda n: ops.fill(np.int64([0, n, n]), 1.0),
        lambda n: ops.broadcast_to(1.0, np.int64([n, n])),
        lambda n: ops.tile([[1.0]], np.int64([n, n])),
        lambda n: ops.pad([1.0], np.int64([[n, n]])),
        lambda n: ops.reshape([], np.int64([0, n, n])),
        lambda n: ops.space_to_batch_nd([[1.0]], [1], np.int64([[n, n]])),
    ],
)
def test_a_result_too_large_to_exist_is_refused(call):
    with pytest.raises(errors.InvalidArgumentError, match="too large to exist|64 bits"):
        call(2**62)


def test_a_result_too_large_for_memory_is_an_op_error_in_calls_and_graphs():
    with pytest.raises(errors.ResourceExhaustedError, match="Fill: Unable to allocate"):
        ops.fill(np.int64([2**58]), 1.0)
    graph = Graph()
    with pytest.raises(errors.ResourceExhaustedError, match="Unable to allocate"):
        Session(graph).run([ops.BroadcastTo(graph, 1.0, np.int64([2**58]))])
