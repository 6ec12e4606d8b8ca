"""Calls of a library whose C++ kernels use all that a native back end may."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from ml_dtypes import bfloat16, finfo
from numpy.testing import assert_array_equal

from opwright_runtime import Graph, Session, errors, use_backend
from opwright_runtime.sampling.layouts import LAYOUTS
from tests.workspace import Workspace

pytestmark = pytest.mark.slow
FLOATS = [np.float16, bfloat16, np.float32, np.float64]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("native")
    shutil.copytree(Path(__file__).with_name("library"), root, dirs_exist_ok=True)
    with Workspace(root) as workspace:
        workspace.write("pyproject.toml", '[tool.opwright]\ntargets = ["native"]')
        workspace.write(
            "native.cmake",
            "target_compile_options(in_cpp_native PRIVATE -O0 -Wextra -Werror)",
        )
        workspace.ops = workspace.library("in_cpp")
        run = workspace.run("build")
        assert run.status == 0, run.output
        yield workspace


@pytest.fixture
def ops(project):
    return project.ops


def perform(ops, act, **options):
    return ops.perform(np.zeros(2, np.int32), act=act, **options)


def test_the_generated_tests_pass(project):
    run = project.spawn("pytest", "-q", "generated/tests/test_affine.py")
    assert run.status == 0 and "skipped" not in run.lines[-1], run.output


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.name)
def test_any_strides_are_read(ops, dtype, layout):
    exact = np.arange(24).reshape(2, 3, 4) - 9
    x, weight = layout.apply(exact.astype(dtype)), np.array([4, 3, 2, 1], dtype)[::-1]
    bias = np.array([[10], [20], [30]], dtype)
    y, negatives = ops.affine(x, weight, bias, counts=True)
    assert y.dtype == dtype and y.flags.c_contiguous
    assert_array_equal(y.astype(int), exact * [1, 2, 3, 4] + [[10], [20], [30]])
    assert negatives.tolist() == [[4, 4, 1], [0, 0, 0]]


def test_each_new_size_is_allocated_anew(ops):
    for rows in [*range(40), *[3] * 6]:
        y, negatives = ops.affine(np.ones((rows, rows % 3)), np.full(rows % 3, 2.0))
        assert negatives is None and y.tolist() == [[2] * (rows % 3)] * rows


def test_a_session_runs_it(ops):
    graph = Graph()
    ops.Convert(graph, np.float64([1.5]), To="float16", name="y")
    (y,) = Session(graph).run(["y"])
    assert (y.dtype, y.tolist()) == (np.float16, [1.5])


def test_a_dtype_that_is_not_compiled_skips_the_back_end(ops):
    with use_backend("cpp"):
        assert ops.affine(np.int32([2]), np.int32([3])).y.tolist() == [6]
    with pytest.raises(errors.UnimplementedError, match="none of its back ends fits"):
        ops.convert(["text"])


def test_lists_and_a_mutable_input(ops):
    whole = np.zeros(4, np.int64)
    sums = ops.accumulate(whole[::2], [[1, 2], [10, 20]], step=2**60 + 1)
    assert [s.tolist() for s in sums] == [
        [2**60 + 2, 2**60 + 3],
        [2**61 + 13, 2**61 + 24],
    ]
    assert whole.tolist() == [2**61 + 13, 0, 2**61 + 24, 0]
    assert ops.accumulate(whole, []) == []
    assert ops.accumulate(np.array(255, np.uint8), [np.uint8(2)]) == [1]


@pytest.mark.parametrize("padding", ["u1", "f8"])
def test_unaligned_arrays_are_copied_in_and_out(ops, padding):
    records = np.zeros(3, [("padding", padding), ("value", np.complex128)])
    records["value"] = [1, 2, 3]
    (sums,) = ops.accumulate(records["value"], [records.copy()["value"]], step=1j)
    assert sums.tolist() == records["value"].tolist() == [2 + 1j, 4 + 1j, 6 + 1j]
    assert not records["padding"].any()


@pytest.mark.parametrize("dtype", FLOATS[:2])
@np.errstate(all="ignore")
def test_16_bit_floats_round_as_numpy_does(ops, dtype):
    every = np.arange(2**16, dtype=np.uint16).view(dtype)
    wide = every.astype(np.float32)
    assert_array_equal(ops.convert(every).y, wide)
    ties = ((wide[:-1].astype(float) + wide[1:]) / 2).astype(np.float32)
    beside = [np.nextafter(ties, np.float32(end)) for end in (-np.inf, np.inf)]
    x = np.concatenate([wide, ties, *beside, np.float32([65519.99, 65520, 3.4e38])])
    y, limits = ops.convert(x, To=dtype)
    is_nan = np.isnan(x)
    assert_array_equal(np.isnan(y), is_nan)
    assert y[~is_nan].tobytes() == x[~is_nan].astype(dtype).tobytes()
    info = finfo(dtype)
    known = [info.min, info.max, info.tiny, info.smallest_subnormal, info.eps]
    assert_array_equal(limits.astype(float), [*map(float, known), np.inf, np.nan])


def test_a_double_is_rounded_only_once(ops):
    tie = 1 + 2.0**-11
    x = np.array([tie + 2.0**-40, -tie - 2.0**-40, tie, tie - 2.0**-40, 1e300, 1e-300])
    above = 1 + 2.0**-10
    assert ops.convert(x, To="float16").y.tolist() == [above, -above, 1, 1, np.inf, 0]


def test_every_type_of_attr_arrives(ops):
    def echo(*inputs, **attrs):
        first, second = ops.echo(*inputs, **attrs)
        assert_array_equal(first, second)
        return first.tobytes()

    assert echo(new=1) == (
        b"0 0 0 1 -inf 1  3 [ 1 -1 ] none none [ 1 ] [ a b ] [ ] [ none [ ] ] 0 "
    )
    given = {
        "new": -(2**63),
        "NULL": 0.5,
        "flag": False,
        "text": b"a\0\xff",
        "number": 1 + 2j,
        "shape": None,
        "absent": 0,
        "ints": [],
        "flags": [],
        "texts": ["é"],
        "dtypes": [np.int8],
        "shapes": [[None, 2]],
        "axis": -1,
    }
    assert echo(np.ones((2, 3, 4), bool), **given) == (
        b"1 2 12 -9223372036854775808 0.5 0 a\0\xff 1.000000+2.000000 none 0 [ ] [ ] "
        b"[ \xc3\xa9 ] [ int8 ] [ [ -1 2 ] ] 2 "
    )


def test_the_seed_comes_from_rng(ops):
    seeds = [perform(ops, "", rng=rng).item() for rng in (1, 1, 2, None, None)]
    assert seeds[0] == seeds[1] and len({*seeds}) == 4


def test_a_kernel_may_leave_an_optional_output_out(ops):
    assert perform(ops, "drop") is None


@pytest.mark.parametrize(
    ("act", "error", "message"),
    [
        ("refuse", errors.InvalidArgumentError, "no \ufffd$"),
        ("run out", errors.OutOfRangeError, "x{1023}$"),
        ("throw a status", errors.NotFoundError, "thrown"),
        ("throw invalid_argument", errors.InvalidArgumentError, "thrown"),
        ("throw runtime_error", errors.InternalError, "thrown"),
        ("throw bad_alloc", errors.ResourceExhaustedError, "there is not enough"),
        ("throw an int", errors.InternalError, "the kernel threw"),
        ("forget K", errors.InternalError, "the kernel must set K, to at most 2"),
        ("exceed K", errors.InternalError, "the kernel must set K, .* got 3"),
    ],
)
def test_a_failure_becomes_an_op_error(ops, act, error, message):
    with pytest.raises(error, match=f"^Perform: {message}"):
        perform(ops, act)


def test_python_runs_while_the_kernel_does(ops):
    signals = np.zeros(2, np.int32)
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(ops.perform, signals, act="wait")
        while not (signals[0] or call.done()):
            time.sleep(0.001)
        signals[1] = 1
        assert call.result().shape == (1,)
