"""How a generated function reads its arguments and hands back its results."""

import copy
import pickle
import re
import subprocess
import sys
import threading

import ml_dtypes
import numpy as np
import pytest

from opwright_runtime import errors, fresh_state, override_kernels
from opwright_runtime.arrays import dtypes
from tests.workspace import Workspace

SPECS = {
    "Pair": """
        inputs: {x: {dtype: T, shape: [...]}, y: {dtype: T, shape: [...]}}
        outputs: {z: {dtype: T, shape: [...]}}
        attrs: {T: {type: dtype}}
        kernel: call_kernels:first
    """,
    "Wide": """
        inputs: {x: {dtype: T}, y: {dtype: T, optional: true}}
        outputs: {z: {dtype: T}}
        attrs: {T: {type: dtype, choices: [float16, float64, int64], kernel_dtypes: [float64, int64]}}
        kernel: call_kernels:first
    """,
    "Defaulted": """
        extends: Pair
        attrs: {T: {default: int64}}
    """,
    "Lists": """
        inputs: {same: {dtype: T, count: N}, mixed: {dtype: Ts}}
        outputs: {same: {dtype: T, count: N}, mixed: {dtype: Ts}}
        attrs: {T: {type: dtype}, N: {type: int, minimum: 2}, Ts: {type: list(dtype)}}
        kernel: call_kernels:both
    """,
    "Counter": """
        outputs: {count: {dtype: int64}}
        attrs: {start: {type: int, default: 0}}
        stateful: true
        kernel: call_kernels:counter
    """,
    "Options": """
        attrs:
          size: {type: int, default: 1, minimum: 0}
          rate: {type: float, default: .nan}
          kind: {type: dtype, default: float32}
          shapes: {type: list(shape), default: []}
          table: {type: tensor, default: [1, 2]}
          label: {type: string, optional: true}
        kernel: call_kernels:remember
    """,
}
KERNELS = """
    import itertools
    import numpy as np

    seen = {}
    def first(x, y): return x if y is None else np.broadcast_arrays(x, y)[0]
    def both(same, mixed): return same, mixed
    def remember(**attrs): seen.update(attrs)
    def counter(context, *, start):
        return np.int64(next(context.state.get("n", lambda: itertools.count(start))))
"""


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("calls")) as workspace:
        for name, body in SPECS.items():
            workspace.write(f"specs/{name}.yaml", f"        name: {name}{body}")
        workspace.write("call_kernels.py", KERNELS)
        yield workspace.library("call_ops")


def refused(message):
    return pytest.raises(errors.InvalidArgumentError, match=f"^{re.escape(message)}$")


@pytest.mark.parametrize(
    ("op", "x", "y", "dtype"),
    [
        ("Pair", 1, 2, "int32"),
        ("Pair", 1, [2.5], "float32"),
        ("Pair", 2**40, 1, "int64"),
        ("Pair", [2**64 - 1, 0], np.uint64(1), "uint64"),
        ("Pair", [2**63, 1], 1, "uint64"),
        ("Pair", [2**63, 0.5], 1, "float32"),
        ("Pair", [2**70, 0.5], 1, "float32"),
        ("Pair", 1e300, 1, "float64"),
        ("Pair", [], [], "float32"),
        ("Pair", True, False, "bool"),
        ("Pair", 1j, 1, "complex64"),
        ("Pair", 1, np.float64(2), "float64"),
        ("Pair", [255], np.zeros(1, "uint8"), "uint8"),
        ("Pair", 0.5, np.zeros(1, ml_dtypes.bfloat16), "bfloat16"),
        ("Pair", [np.zeros(1)], 1, "float64"),
        ("Pair", np.zeros(1, ">i2"), range(1), "int16"),
        ("Defaulted", 1, 2, "int64"),
        ("Defaulted", 1.5, 2, "float32"),
        ("Wide", 1, None, "int64"),
        ("Wide", 1e9, None, "float64"),
    ],
)
def test_literals_adopt_a_dtype(ops, op, x, y, dtype):
    result = getattr(ops.raw_ops, op)(x, y)
    assert dtypes.name_of(result.dtype) == dtype
    np.testing.assert_array_equal(result, x)


def test_integers_beyond_int64_are_not_rounded(ops):
    assert ops.pair([2**63 + 1, 1], 1).tolist() == [2**63 + 1, 1]


def test_running_out_of_memory_says_so(ops):
    def exhausted(x, y):
        raise MemoryError

    message = "Pair: there is not enough memory"
    raises = pytest.raises(errors.ResourceExhaustedError, match=message)
    with override_kernels({ops.pair: exhausted}), raises:
        ops.pair(1, 1)


def test_errors_pickle(ops):
    with refused("Pair: y must be a tensor, got None") as caught:
        ops.pair(1, None)
    twin = pickle.loads(pickle.dumps(caught.value))
    assert (type(twin), str(twin), twin.op) == (caught.type, str(caught.value), "Pair")


def test_text_becomes_bytes(ops):
    assert ops.pair(["é", b"a\0"], np.array("x")).tolist() == [b"\xc3\xa9", b"a\0"]


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (np.zeros(1, "f4"), np.zeros(1), "y must be float32 like x, got float64"),
        (np.zeros(1, "i4"), 1.5, "y must be int32, which cannot hold 1.5"),
        (np.zeros(1, "u1"), [-1], "y must be uint8, which cannot hold [-1]"),
        ([1, 2], [1, 2, 3], "x and y must broadcast together, got [2] and [3]"),
        ([[1], []], 1, "x must be an array or evenly nested lists, got [[1], []]"),
        ([1, "a"], 1, "x must hold only numbers or only text, got 1"),
        ({1}, 1, "x must be an array or evenly nested lists, got {1}"),
        (np.ones(1, "O"), 1, "x must hold only text, as its dtype is object, got 1"),
        ("\ud800", "a", "x must be text that UTF-8 can hold, got '\\ud800'"),
        (1, "a", "x and y must be of one dtype, got 1 and 'a'"),
        (1, None, "y must be a tensor, got None"),
        (np.zeros(1, "M8[s]"), 1, "x has dtype datetime64[s], which no op takes"),
    ],
)
def test_bad_inputs(ops, x, y, message):
    with refused(f"Pair: {message}"):
        ops.pair(x, y)


def test_dtypes_outside_the_choices_or_the_kernel(ops):
    with refused("Wide: x must be one of float16, float64, int64, got int8"):
        ops.wide(np.int8(1))
    message = "Wide: there is no kernel for T = float16, only for float64, int64"
    with pytest.raises(errors.UnimplementedError, match=message):
        ops.wide(np.float16(1))
    with override_kernels({ops.Wide: lambda x, y: x + 1}):
        assert ops.wide(np.float16(1)) == 2


def test_list_arguments(ops):
    out = ops.lists([1, np.int8(2)], [1, 1.5])
    assert type(out) is ops.Lists.Outputs
    assert [a.dtype for a in out.same + out.mixed] == [
        "int8",
        "int8",
        "int32",
        "float32",
    ]
    with refused("Lists: same must hold 2 or more tensors, got 1"):
        ops.lists([1], [])
    with refused("Lists: same must be a list of tensors, got ndarray"):
        ops.lists(np.zeros(2), [])


def test_a_result_shares_no_memory_with_an_input_or_another_result(ops):
    x = np.arange(6.0)
    for given in (x, x[::2], np.broadcast_to(x, (2, 6)), memoryview(x)):
        ops.pair(given, given)[...] = -1
    np.testing.assert_array_equal(x, np.arange(6.0))
    with override_kernels({ops.lists: lambda same, mixed: ([-same[0]] * 2, [])}):
        assert not np.shares_memory(*ops.lists([x, x], []).same)


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (np.zeros(1), "must return int32 for z, got float64"),
        (None, "returned None for z"),
    ],
)
def test_a_kernel_that_breaks_the_spec(ops, result, message):
    raises = pytest.raises(errors.InternalError, match=f"Pair: the kernel {message}")
    with override_kernels({ops.pair: lambda x, y: result}), raises:
        ops.pair(1, 1)


def test_an_override_holds_only_in_its_thread_and_scope(ops):
    seen = []
    with override_kernels({ops.pair: lambda x, y: y}):
        thread = threading.Thread(target=lambda: seen.append(ops.pair(1, 2)))
        thread.start()
        thread.join()
        seen.append(ops.pair(1, 2))
    assert [*seen, ops.pair(1, 2)] == [1, 2, 1]


def test_state_is_kept_per_op_and_attrs(ops):
    with fresh_state():
        assert [ops.counter(), ops.counter(start=5), ops.counter()] == [0, 5, 1]
        with fresh_state():
            assert ops.counter() == 0
        assert ops.counter(attrs=ops.Counter.Attrs(start=5)) == 6


def test_attrs_are_values(ops):
    table = np.array([3, 4])
    attrs = ops.Options.Attrs(size=np.int8(2), kind=np.float64, table=table)
    attrs = attrs.Shapes([[-1, 2], None]).Label(b"a")
    table[0] = 0
    assert (attrs.size, attrs.kind, attrs.label) == (2, "float64", "a")
    assert (attrs.shapes, attrs.table.tolist()) == (((None, 2), None), [3, 4])
    assert len({attrs, pickle.loads(pickle.dumps(attrs)), copy.deepcopy(attrs)}) == 1
    assert attrs != attrs.Table([3, 5])
    assert repr(ops.Counter.Attrs()) == "Counter.Attrs(start=0)"
    with pytest.raises(AttributeError, match="immutable"):
        attrs.size = 3
    with pytest.raises(ValueError, match="read-only"):
        attrs.table[0] = 1


def test_a_keyword_beats_attrs_even_when_it_is_the_default(ops):
    ops.options(size=1, attrs=ops.Options.Attrs(size=7, rate=2))
    seen = sys.modules["call_kernels"].seen
    assert (seen["size"], seen["rate"], seen["label"]) == (1, 2.0, None)


@pytest.mark.parametrize(
    ("attrs", "message"),
    [
        ({"size": True}, "size must be an int, got True"),
        ({"size": 1.0}, "size must be an int, got 1.0"),
        ({"size": -1}, "size must be at least 0, got -1"),
        ({"size": 2**63}, "size must fit in a signed 64-bit int"),
        ({"rate": "1"}, "rate must be a float, got '1'"),
        ({"kind": float}, "kind must be a numpy dtype or a sized name such as 'float32', got <class 'float'>"),
        ({"shapes": "ab"}, "shapes must be a list, got 'ab'"),
        ({"shapes": [2]}, "shapes[0] must be a list of sizes, or None, got 2"),
    ],
)  # fmt: skip
def test_bad_attrs(ops, attrs, message):
    for take in (ops.options, ops.Options.Attrs):
        with refused(f"Options: {message}"):
            take(**attrs)


def test_another_ops_attrs_are_refused(ops):
    with refused("Options: attrs must be of type Options.Attrs, got Counter.Attrs"):
        ops.options(attrs=ops.Counter.Attrs())


def test_importing_the_library_loads_no_op_and_nothing_heavy():
    program = """if True:
        import sys, opwright_tf as ops
        assert not [name for name in sys.modules if name.startswith("opwright_tf._")]
        ops.FusedBatchNormV2.Attrs().Epsilon(0.1), ops.raw_ops.Add
        heavy = {"numba", "pydantic", "jinja2", "black", "google.protobuf", "ml_dtypes"}
        print(sorted(heavy & set(sys.modules)))
    """
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b"[]"


def test_a_remembered_call_never_answers_for_another(ops):
    for x in (1, True, 1.0, [1], [True], [1.0], 0.0, -0.0, "1", 1):
        for _ in range(2):
            result = ops.pair(x, x)
            wanted = b"1" if x == "1" else x
            assert repr(result.tolist()) == repr(wanted)
            result[...] = 0
    ops.options(size=1)
    with refused("Options: size must be an int, got True"):
        ops.options(size=True)
    for rate in (0.0, -0.0, np.float32(0), np.float32(-0.0)):
        ops.options(rate=rate, table=[1])
        assert repr(sys.modules["call_kernels"].seen["rate"]) == repr(float(rate))
