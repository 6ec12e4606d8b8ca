"""Valid arguments for the ops on sparse tensors, and for those that parse them."""

import math

import numpy as np

from tests.kernels.parsing.encoding import example
from tests.oracle.array_families import reshape

FEATURE_DTYPES = ("float32", "int64", "string")


def _coordinates(d, shape, in_order=False):
    size = math.prod(shape)
    positions = d.rng.integers(0, size or 1, d.int(0, 8) if size else 0)
    positions = np.unique(positions) if in_order else positions
    return np.argwhere(np.ones(shape))[positions]


def to_dense(d):
    shape = d.shape(1, 3)
    indices = _coordinates(d, shape, in_order=not d.rarely())
    values = d.pick((len(indices),), ())
    if len(shape) == 1 and d.int(0, 1):
        indices = indices[0, 0] if len(indices) == 1 else indices[:, 0]
    return {
        "sparse_indices": indices,
        "output_shape": list(shape),
        "sparse_values": values,
    }


def fill_empty_rows(d):
    shape = d.shape(1, 3)
    indices = _coordinates(d, shape, in_order=d.int(0, 1))
    return {"indices": indices, "values": (len(indices),), "dense_shape": list(shape)}


def sparse_reshape(d):
    old, new = reshape(d).values()
    indices = _coordinates(d, old)
    return {"input_indices": indices, "input_shape": list(old), "new_shape": new}


def segments(d):
    shape = d.shape(1, 3)
    count = d.pick(3, 1, 6, 0, 25) if shape[0] else 0
    return {
        "data": shape,
        "indices": d.rng.integers(0, shape[0] or 1, count),
        "segment_ids": np.sort(d.rng.integers(0, d.int(1, 5), count)),
    }


def _texts(texts):
    return np.array(texts, object)


def _feature(d, dtype, length):
    """None is a feature of no dtype."""
    if d.rarely() and d.rarely():
        return d.pick(None, d.array(d.pick(*FEATURE_DTYPES), (d.int(0, 3),)))
    return d.array(dtype, (length,))


def parse_example_v2(d, kinds=("dense", "sparse", "ragged")):
    messages = [{} for _ in range(d.pick(2, 1, 3, 0))]
    keys, types = ({kind: [] for kind in kinds} for _ in range(2))
    shapes, defaults = [], []
    for key in [b"a", b"bc", b"\xff", b""][: d.int(0, 4)]:
        kind, dtype, shape = d.pick(*kinds), d.pick(*FEATURE_DTYPES), d.shape(0, 2)
        keys[kind].append(key)
        types[kind].append(dtype)
        step = math.prod(shape) if kind == "dense" else 1
        varies = kind != "dense" or (step and d.int(0, 1))
        if kind == "dense":
            shapes.append((None, *shape) if varies else shape)
            defaults.append(() if varies else d.pick(shape, shape, (0,)))
        for message in messages:
            if d.int(0, 3):
                length = step * (d.int(0, 3) if varies else 1)
                message[key] = _feature(d, dtype, length)
    serialized = [example({b"other": np.int64([1]), **each}) for each in messages]
    if serialized and d.rarely():
        # Two messages end to end are one, in which the last feature of each name wins.
        # TensorFlow would pass over a dense one that has no dtype.
        last = {key: x for key, x in messages[0].items() if x is not None}
        serialized[0] = d.pick(serialized[-1] + example(last), b"", b"\n\x05a")
    is_scalar = "ragged" in kinds and len(serialized) == 1
    serialized = _texts(serialized[0] if is_scalar else serialized)
    return {
        "serialized": serialized,
        "names": d.pick((0,), serialized.shape),
        **{f"{kind}_keys": _texts(keys[kind]) for kind in kinds},
        "dense_defaults": defaults,
        "Tdense": types["dense"],
        "dense_shapes": shapes,
        "num_sparse": len(keys["sparse"]),
        "sparse_types": types["sparse"],
        "ragged_value_types": types.get("ragged"),
        "ragged_split_types": [
            d.pick("int32", "int64") for _ in keys.get("ragged", ())
        ],
    }


def parse_example(d):
    given = parse_example_v2(d, kinds=("dense", "sparse"))
    lists = {key: [*map(_texts, given[key])] for key in ("dense_keys", "sparse_keys")}
    return {**given, **lists}


FAMILIES = {
    "SparseToDense": to_dense,
    "SparseFillEmptyRows": fill_empty_rows,
    "SparseReshape": sparse_reshape,
    "SparseSegment.*": segments,
    "ParseExample": parse_example,
    "ParseExampleV2": parse_example_v2,
}
