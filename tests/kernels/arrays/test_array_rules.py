"""What the array ops refuse, and what they infer from inputs that are partly known."""

import numpy as np
import pytest

import opwright_tf as ops
from opwright_runtime import Graph, errors

X = np.zeros((2, 3), "float32")
IMAGE = np.zeros((1, 2, 3, 6), "float32")
HUGE = np.broadcast_to(np.int8(0), (2**31,))

REFUSALS = {
    "[2147483648]; out_type must hold each size": lambda: ops.shape(HUGE),
    "out_type must hold the size": lambda: ops.size(HUGE),
    "must hold the 6 values of a tensor of shape [2, 3], got [4, -1]": lambda: (
        ops.reshape(X, [4, -1])
    ),
    "at most one -1, got [-1, -1]": lambda: ops.reshape(X, [-1, -1]),
    "shape must have rank 0 or 1, got shape [1, 1]": lambda: ops.reshape(X, [[6]]),
    "must have rank 64 or less, got 65": lambda: ops.reshape(1, [1] * 65),
    "ExpandDims: the result must have rank 64 or less": lambda: (
        ops.expand_dims(np.zeros([1] * 64), 0)
    ),
    "each axis to remove must have size 1": lambda: ops.squeeze(X, axis=[-1]),
    "axis 3 must be in [-3, 3)": lambda: ops.expand_dims(X, 3),
    "[2]; axis must hold one value": lambda: ops.expand_dims(X, [0, 1]),
    "perm must not repeat an axis": lambda: ops.transpose(X, [0, -2]),
    "an entry for each axis of x": lambda: ops.transpose(X, [0]),
    "axis must not repeat an axis": lambda: ops.reverse_v2(X, [1, -1]),
    "values[1] must have shape [?, 3] to be joined along axis 0, got [3, 2]": lambda: (
        ops.concat_v2([X, X.T], 0)
    ),
    "values[0] must have rank 1 or more": lambda: ops.concat_v2([1, 2], 0),
    "S = [2, 3] (from values[0]), got [3, 2]": lambda: ops.pack([X, X.T]),
    "num = 3, value.shape = [2, 3] and axis = 0": lambda: ops.unpack(X, num=3),
    "num_split must divide the size": lambda: ops.split(1, X, num_split=2),
    "must add up to 3, the size of the axis, got [4, -1]": lambda: (
        ops.split_v(X, [4, -1], 1, num_split=2)
    ),
    "[0, 4]; begin must lie within input": lambda: ops.slice(X, [0, 4], [1, -1]),
    "size must be -1 or fit": lambda: ops.slice(X, [1, 0], [2, 1]),
    "strides[0] must not be 0": lambda: ops.strided_slice(X, [0], [1], [0]),
    "begin[0] must be in [-2, 2), got 2": lambda: (
        ops.strided_slice(X, [2], [3], [1], shrink_axis_mask=1)
    ),
    "strides[0] must be positive where shrink_axis_mask is set": lambda: (
        ops.strided_slice(X, [1], [0], [-1], shrink_axis_mask=1)
    ),
    "ellipsis_mask must have at most one bit set, got 3": lambda: (
        ops.strided_slice(X, [0], [1], [1], ellipsis_mask=3)
    ),
    "rank 1 or more for this slice": lambda: ops.strided_slice(1, [0], [1], [1]),
    "[0, -1]; paddings must not be negative": lambda: ops.pad([1], [[0, -1]]),
    "[[1, 0]], edge = 1 and mode = 'REFLECT'": lambda: (
        ops.mirror_pad([1], [[1, 0]], mode="REFLECT")
    ),
    "multiples must not be negative": lambda: ops.tile(X, [1, -1]),
    "[2]; value must be a scalar": lambda: ops.fill([2], [1, 2]),
    "which is [1, 3], got [2, 3]": lambda: ops.broadcast_to(X, [1, 3]),
    "depth.value >= 0 doesn't hold": lambda: ops.one_hot([0], -1, 1, 0),
    "axis = -2 and indices.rank = 1": lambda: ops.one_hot([0], 1, 1, 0, axis=-2),
    "indices[0, 1] must be in [0, 2), got -1": lambda: ops.gather(X, [[0, -1]]),
    "indices must be in [0, 3), got 3": lambda: ops.gather_v2(X, 3, 1),
    "batch_dims must not reach past axis": lambda: (
        ops.gather_v2(X, [0, 0], 0, batch_dims=1)
    ),
    "indices[1] must lie within the sizes [2, 3], got [0, 3]": lambda: (
        ops.gather_nd(X, [[0, 0], [0, 3]])
    ),
    "D = 3 (from indices) and params.rank = 2": lambda: ops.gather_nd(X, [0, 0, 0]),
    "params must not be empty": lambda: ops.gather_nd(X[:, :0], [0]),
    "with bad_indices_policy = 'skip'": lambda: (
        ops.gather_nd(X, [0], bad_indices_policy="skip")
    ),
    "condition must have shape [_, _...]": lambda: ops.where(True),
    "with block_size = 2, got [1, 2, 3, 6]": lambda: (
        ops.depth_to_space(IMAGE, block_size=2)
    ),
    "W * block_size, C] with block_size = 2": lambda: (
        ops.space_to_depth(IMAGE, block_size=2)
    ),
    "padded size of axis 1 must be a multiple of 2, got 3": lambda: (
        ops.space_to_batch_nd(X, [2], [[0, 0]])
    ),
    "block_shape must be positive": lambda: ops.space_to_batch_nd(X, [0], [[0, 0]]),
    "crops[0] must add up to at most 6, got [4, 3]": lambda: (
        ops.batch_to_space_nd(X, [2], [[4, 3]])
    ),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_refusal_names_its_cause(message):
    with pytest.raises(errors.InvalidArgumentError) as caught:
        REFUSALS[message]()
    assert message in str(caught.value)


def test_inference_keeps_what_can_be_known():
    graph = Graph()

    def fed(shape, dtype="float32"):
        return ops.Placeholder(graph, dtype=dtype, shape=shape)

    def shape(node_class, *inputs, **attrs):
        return node_class(graph, *inputs, **attrs).outputs[0].shape

    rows, anything, pair = fed([None, 6]), fed(None), fed([2], "int32")
    assert shape(ops.Reshape, rows, [-1, 2, 3]) == (None, 2, 3)
    assert shape(ops.Reshape, anything, pair) == (None, None)
    assert shape(ops.Squeeze, rows) is None
    assert shape(ops.Squeeze, rows, axis=[0]) == (6,)
    assert shape(ops.Transpose, anything, [1, 0]) == (None, None)
    assert shape(ops.ConcatV2, [rows, fed([4, 2])], 1) == (4, 8)
    assert shape(ops.ConcatV2, [anything, rows], 0) == (None, 6)
    assert shape(ops.Slice, rows, pair, [2, -1]) == (2, None)
    assert shape(ops.StridedSlice, rows, pair, pair, pair, shrink_axis_mask=1) == (
        None,
    )
    assert shape(ops.Pad, rows, [[1, 1], [0, 2]]) == (None, 8)
    assert shape(ops.Tile, rows, [0, 2]) == (0, 12)
    assert shape(ops.BroadcastTo, rows, pair) == (None, 6)
    assert shape(ops.GatherV2, rows, pair, 0) == (2, 6)
    assert shape(ops.SpaceToBatchND, rows, [2], [[1, 1]]) == (None, 4)
