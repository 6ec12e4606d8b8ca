"""Valid arguments for the ops on texts and on ragged rows."""

import numpy as np

from tests.oracle.numeric_families import reduction

PIECES = [*"aaBÉΣİ7_  \t\v\n,,.-]^\\<>", "ab", "<br />"]
ATOMS = [*"a. ,É]-", r"\s", r"\d", r"\w", r"\.", r"\\", "<br />", "[a-c,]", "[^a ]"]
ATOMS += [
    r"[\s\-\]]",
    r"[,-.^]",
    "[a-]",
    r"""[!"#$%&()\*\+,-\./:;<=>?@\[\\\]^_`{|}~\']""",
]
ATOMS += [
    "",
    "^",
    "$",
    r"\b",
    r"\pL",
    "[[:punct:]]",
    "(a|ab)",
    "(B)?",
    "(?i:é)",
    "a{2}",
]


def _texts(d, shape):
    texts = np.empty(shape, object)
    for at in np.ndindex(shape):
        texts[at] = "".join(d.rng.choice(PIECES, d.rng.integers(8))).encode()
    return texts


def lower(d):
    return {"input": _texts(d, d.shape(0, 2)), "encoding": d.pick("", "utf-8")}


def regex_replace(d):
    atoms = [d.pick(*ATOMS) for _ in range(d.pick(1, 1, 2, 3))]
    return {
        "input": _texts(d, d.shape(0, 2)) if d.int(0, 5) else d.shape(),
        "pattern": "".join(atoms) + d.pick("", "+", "*", "*?", "|,"),
        "rewrite": d.pick(
            "", " ", r"<\0>", r"\\0é", r"\1\0" if "(" in atoms[0] else "_"
        ),
    }


def split(d):
    sep = np.array(d.pick(b"", b" ", b",", b"ab"), object)
    return {"input": _texts(d, d.shape(1, 1)), "sep": sep}


def split_at_bytes(d):
    delimiter = np.array(d.pick(b"", b" ", b", ", b"a\xc3a"), object)
    return {"input": _texts(d, d.shape(1, 1)), "delimiter": delimiter}


def as_string(d):
    given = {"width": d.pick(-1, 0, 3, 12), "fill": d.pick("", *" +-0#")}
    if d.attrs["T"].startswith(("int", "uint", "bool")) and not d.rarely():
        given.update(precision=-1, scientific=False, shortest=False)
    return given


def reduce_join(d):
    shape, axes = reduction(d).values()
    return {"inputs": shape, "reduction_indices": axes, "separator": d.pick("", ", ")}


def hash_bucket(d):
    texts = [d.rng.bytes(d.rng.integers(top)) for top in (4, 17, 70, 300)]
    return {"input": np.array(texts, object), "num_buckets": d.pick(2**63 - 1, 10, 1)}


def _splits(d, rows):
    return np.cumsum([0, *d.ints(rows, 0, 3)])


def to_tensor(d):
    rows, item = d.int(0, 3), d.shape(0, 1)
    kinds, tensors, depth = [], [], d.int(1, 2)
    for level in range(depth):
        splits = _splits(d, rows)
        kind = d.pick("ROW_SPLITS", "VALUE_ROWIDS")
        if kind == "VALUE_ROWIDS" and not level:
            kinds, tensors = ["FIRST_DIM_SIZE"], [rows]
        ids = np.repeat(np.arange(rows), np.diff(splits))
        kinds.append(kind)
        tensors.append(splits if kind == "ROW_SPLITS" else ids)
        rows = int(splits[-1])
    return {
        "shape": d.pick(-1, [*d.ints(depth + 1, -1, 3), *item]),
        "values": (rows, *item),
        "default_value": d.pick((), item),
        "row_partition_tensors": tensors,
        "row_partition_types": kinds,
    }


def bincount(d):
    splits = _splits(d, d.int(1, 4))
    count = int(splits[-1])
    return {
        "splits": splits,
        "values": d.ints(count, 0, 5),
        "size": d.int(0, 5),
        "weights": d.pick([], d.ints(count, -3, 3)),
    }


def ngrams(d):
    splits = _splits(d, d.int(0, 4))
    return {
        "data": (splits[-1],),
        "data_splits": splits,
        "separator": d.pick(" ", "", "é|"),
        "ngram_widths": d.ints(d.pick(1, 2, 3, 0), 1, 5),
        "left_pad": d.pick("<", ""),
        "right_pad": d.pick(">>", ""),
        "pad_width": d.int(-1, 3),
    }


FAMILIES = {
    "StringSplit": split_at_bytes,
    "AsString": as_string,
    "ReduceJoin": reduce_join,
    "StringNGrams": ngrams,
    "StringLower": lower,
    "StaticRegexReplace": regex_replace,
    "StringToHashBucketFast": hash_bucket,
    "StringSplitV2": split,
    "RaggedTensorToTensor": to_tensor,
    "RaggedBincount": bincount,
}
