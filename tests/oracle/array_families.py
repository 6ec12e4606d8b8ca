"""Valid arguments for the array ops, whose rules a spec's patterns can't state."""

import math

import numpy as np


def _with(shape, axis, size):
    changed = list(shape)
    changed[axis] = size
    return tuple(changed)


def _pairs(rows):
    return np.array(rows, int).reshape(-1, 2)


def reshape(d):
    shape = d.shape()
    sizes = [shape[axis] for axis in d.axes(len(shape))]
    cut = d.int(0, len(sizes))
    sizes = [math.prod(sizes[:cut]), *sizes[cut:]]
    if d.int(0, 1):
        sizes[d.axis(len(sizes))] = -1
    return {"tensor": shape, "shape": sizes}


def squeeze(d):
    shape = d.shape()
    ones = [axis for axis in d.axes(len(shape)) if shape[axis] == 1]
    return {"input": shape, "axis": (ones * 2)[: d.int(0, 3)]}


def expand_dims(d):
    shape = d.shape()
    return {"input": shape, "axis": d.axis(len(shape) + 1)}


def transpose(d):
    shape = d.shape()
    return {"x": shape, "perm": d.axes(len(shape))}


def reverse(d):
    shape = d.shape()
    return {"tensor": shape, "axis": d.axes(len(shape))[: d.int(0, 4)]}


def concat(d):
    shape = d.shape(1)
    axis = d.axis(len(shape))
    values = [_with(shape, axis, size) for size in d.shape(2)]
    return {"values": values, "axis": axis}


def pack(d):
    shape = d.shape(0, 3)
    return {"values": [shape] * d.attrs["N"], "axis": d.axis(len(shape) + 1)}


def unpack(d):
    shape = d.shape(1)
    axis = d.axis(len(shape))
    return {"value": shape, "axis": axis, "num": shape[axis]}


def split(d):
    shape = d.shape(1)
    axis = d.axis(len(shape))
    return {
        "value": _with(shape, axis, shape[axis] * d.attrs["num_split"]),
        "axis": axis,
    }


def split_v(d):
    shape, sizes = d.shape(1), d.ints(d.attrs["num_split"], 0, 3)
    axis = d.axis(len(shape))
    value = _with(shape, axis, sum(sizes))
    if d.int(0, 1):
        sizes[d.axis(len(sizes))] = -1
    return {"value": value, "size_splits": sizes, "axis": axis}


def slice_box(d):
    shape = d.shape()
    begin = [d.int(0, size) for size in shape]
    size = [d.int(-1, size - start) for size, start in zip(shape, begin, strict=True)]
    return {"input": shape, "begin": begin, "size": size}


def strided_slice(d):
    shape = d.shape()
    count = d.int(0, len(shape) + 1)
    top = 2**count
    return {
        "input": shape,
        "begin": [d.pick(0, -1, d.int(-6, 6)) for _ in range(count)],
        "end": d.ints(count, -6, 6),
        "strides": [d.pick(1, 1, 1, -1, 2, -2, 3) for _ in range(count)],
        "begin_mask": d.int(0, top),
        "end_mask": d.int(0, top),
        "ellipsis_mask": 1 << d.int(0, count + 1) >> 1,
        "new_axis_mask": d.pick(0, d.int(0, top)),
        "shrink_axis_mask": d.pick(0, d.int(0, top)),
    }


def pad(d):
    shape = d.shape()
    return {"input": shape, "paddings": _pairs(d.ints(2 * len(shape), 0, 2))}


def mirror_pad(d):
    shape = d.shape(0, 3)
    edge = d.attrs["mode"] == "REFLECT"
    return {"input": shape, "paddings": _pairs([d.ints(2, 0, n - edge) for n in shape])}


def tile(d):
    shape = d.shape(0, 3)
    return {"input": shape, "multiples": list(d.shape(len(shape), len(shape)))}


def fill(d):
    return {"dims": list(d.shape()), "value": ()}


def broadcast_to(d):
    shape = d.shape()
    return {"input": d.broadcastable(shape), "shape": list(shape)}


def one_hot(d):
    shape = d.shape(0, 3)
    return {"indices": shape, "depth": d.int(0, 6), "axis": d.int(-1, len(shape))}


def gather(d):
    shape = d.shape(1)
    indices = d.rng.integers(0, shape[0] or 1, d.shape(0, 2))
    return {"params": shape, "indices": indices}


def gather_v2(d):
    shape = d.shape(1)
    axis = d.axis(len(shape))
    shared = d.int(0, axis % len(shape))
    indices = d.rng.integers(0, shape[axis] or 1, shape[:shared] + d.shape(0, 2))
    batch_dims = d.pick(shared, shared - indices.ndim)
    return {"params": shape, "indices": indices, "axis": axis, "batch_dims": batch_dims}


def gather_nd(d):
    shape = d.shape(1)
    depth = d.int(0, len(shape))
    policy = d.pick("", "IGNORE", "ERROR", "DEFAULT")
    tops = np.maximum(np.array(shape[:depth], int), 1) + (policy == "IGNORE")
    indices = d.rng.integers(0, tops, (*d.shape(0, 2), depth))
    return {"params": shape, "indices": indices, "bad_indices_policy": policy}


def _depth_blocks(d, spatial_factor, channel_factor):
    batch, height, width, channels = d.shape(4, 4)
    spatial = (height * spatial_factor, width * spatial_factor)
    channels *= channel_factor
    shapes = {
        "NHWC": (batch, *spatial, channels),
        "NCHW": (batch, channels, *spatial),
        "NCHW_VECT_C": (batch, channels, *spatial, 4),
    }
    return {"input": shapes[d.attrs["data_format"]]}


def depth_to_space(d):
    return _depth_blocks(d, 1, d.attrs["block_size"] ** 2)


def space_to_depth(d):
    return _depth_blocks(d, d.attrs["block_size"], 1)


def space_to_batch(d):
    shape = d.shape(1)
    blocks = d.ints(d.int(0, len(shape) - 1), 1, 3)
    paddings = []
    for size, block in zip(shape[1:], blocks, strict=False):
        before = d.int(0, 2)
        paddings.append([before, -(size + before) % block])
    return {"input": shape, "block_shape": blocks, "paddings": _pairs(paddings)}


def batch_to_space(d):
    shape = d.shape(1)
    blocks = d.ints(d.int(0, len(shape) - 1), 1, 3)
    sides = zip(shape[1:], blocks, strict=False)
    crops = [d.ints(2, 0, size * block // 2) for size, block in sides]
    shape = (shape[0] * math.prod(blocks), *shape[1:])
    return {"input": shape, "block_shape": blocks, "crops": _pairs(crops)}


def band_part(d):
    shape = d.shape(2)
    lower, upper = (d.int(-1, size) for size in shape[-2:])
    return {"input": shape, "num_lower": lower, "num_upper": upper}


def reverse_sequence(d):
    shape = d.shape(2)
    along, batch = (axis % len(shape) for axis in d.axes(len(shape))[:2])
    lengths = d.ints(shape[batch], 0, shape[along])
    return {
        "input": shape,
        "seq_lengths": lengths,
        "seq_dim": along,
        "batch_dim": batch,
    }


def partition(d):
    shape = d.shape()
    ids = d.rng.integers(0, d.attrs["num_partitions"], shape[: d.int(0, len(shape))])
    return {"data": shape, "partitions": ids}


def stitch(d):
    """Each row gets one slice, since TensorFlow leaves any other to chance."""
    row, shapes = d.shape(0, 2), [d.shape(0, 2) for _ in range(d.attrs["N"])]
    ends = np.cumsum([math.prod(shape) for shape in shapes])
    parts = np.split(d.rng.permutation(ends[-1]), ends[:-1])
    return {
        "indices": [*map(np.reshape, parts, shapes)],
        "data": [(*shape, *row) for shape in shapes],
    }


def broadcast_args(d):
    shape = d.shape()
    return {"s0": list(d.broadcastable(shape)), "s1": list(d.broadcastable(shape))}


def roll(d):
    shape, form = d.shape(1), d.shape(0, 1)
    return {
        "input": shape,
        "shift": d.rng.integers(-9, 9, form),
        "axis": d.rng.integers(-len(shape), len(shape), form),
    }


def concat_offset(d):
    shapes, axis = concat(d).values()
    return {"concat_dim": axis, "shape": [*map(list, shapes)]}


def shape_n(d):
    return {"input": [d.shape() for _ in range(d.attrs["N"])]}


def search(d):
    rows, length, count = d.shape(3, 3)
    items = d.array(d.attrs["T"], (rows, length))
    order = np.argsort(items if items.dtype == object else items.real.astype(float))
    return {
        "sorted_inputs": np.take_along_axis(items, order, 1) if d.int(0, 5) else items,
        "values": (rows, count),
    }


FAMILIES = {
    "Roll": roll,
    "ConcatOffset": concat_offset,
    "ShapeN": shape_n,
    "(Lower|Upper)Bound": search,
    "DynamicPartition": partition,
    "(Parallel)?DynamicStitch": stitch,
    "Broadcast(Gradient)?Args": broadcast_args,
    "MatrixBandPart": band_part,
    "ReverseSequence": reverse_sequence,
    "Reshape": reshape,
    "Squeeze": squeeze,
    "ExpandDims": expand_dims,
    "Transpose": transpose,
    "ReverseV2": reverse,
    "ConcatV2": concat,
    "Pack": pack,
    "Unpack": unpack,
    "Split": split,
    "SplitV": split_v,
    "Slice": slice_box,
    "StridedSlice": strided_slice,
    "Pad|PadV2": pad,
    "MirrorPad": mirror_pad,
    "Tile": tile,
    "Fill": fill,
    "BroadcastTo": broadcast_to,
    "OneHot": one_hot,
    "Gather": gather,
    "GatherV2": gather_v2,
    "GatherNd": gather_nd,
    "DepthToSpace": depth_to_space,
    "SpaceToDepth": space_to_depth,
    "SpaceToBatchND": space_to_batch,
    "BatchToSpaceND": batch_to_space,
}
