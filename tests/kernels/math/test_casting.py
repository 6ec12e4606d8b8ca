import itertools

import numpy as np
import pytest

import opwright_tf as ops
from opwright_runtime.arrays.dtypes import GROUPS
from opwright_runtime.errors import UnimplementedError

CASTABLE = [
    *(*GROUPS["floats"], *GROUPS["ints"], *GROUPS["uints"], *GROUPS["complexes"]),
    *("bool", "float8_e4m3fn", "float8_e5m2", "int4", "uint4"),
]


@pytest.mark.parametrize("truncate", [False, True])
def test_every_pair_of_dtypes_converts(truncate):
    for source, target in itertools.product(CASTABLE, repeat=2):
        x = np.array([0, 0, 1, 1]).astype(source)[::2]
        for part, expected in ((x, [0, 1]), (x[1, ...], 1), (x[:0], [])):
            result = ops.cast(part, DstT=target, Truncate=truncate)
            assert (result.dtype.name, result.tolist()) == (target, expected)


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("float32", "float16", 2 - 2**-10),
        ("float32", "bfloat16", 2 - 2**-7),
        ("float32", "float8_e4m3fn", 2 - 2**-3),
        ("float64", "float16", 2 - 2**-10),
        ("complex128", "float16", 2 - 2**-10),
        ("float64", "bfloat16", 2),
    ],
)
def test_truncation(source, target, expected):
    x = np.array(2 - 2**-20, source)
    assert ops.cast(x, DstT=target, Truncate=True).item() == expected
    assert ops.cast(x, DstT=target).item() == 2


def test_truncation_cuts_both_parts_of_a_complex_number():
    x = np.complex128(2 - 2**-40) * (1 - 1j)
    assert ops.cast(x, DstT="complex64", Truncate=True) == (2 - 2**-23) * (1 - 1j)


def test_truncation_keeps_a_nan_whose_payload_is_cut_off():
    nan = np.uint32([0x7F800001]).view("float32")
    assert np.isnan(ops.cast(nan, DstT="bfloat16", Truncate=True).item())


def test_only_the_real_part_decides_truth():
    assert ops.cast([1j, 1, 0], DstT="bool").tolist() == [False, True, False]


def test_strings_convert_only_to_strings():
    assert ops.cast(["1"], DstT="string").tolist() == [b"1"]
    with pytest.raises(UnimplementedError, match="no kernel for SrcT = string"):
        ops.cast(["1"], DstT="int32")
