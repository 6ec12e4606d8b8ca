"""Dtypes that the inputs leave open, and output counts that the caller does."""

import inspect
import pickle

import numpy as np
import pytest

from opwright_runtime import Graph, Session, attrs, errors, override_kernels
from opwright_runtime.graph import verify
from tests.workspace import Workspace

SPECS = {
    "Quantize": """
        inputs: {x: {dtype: float32}, zero: {dtype: out, optional: true, shape: []}}
        outputs: {y: {dtype: out}}
        attrs:
          out: {type: dtype, choices: [uint8, int8], default: uint8}
          scale: {type: float, default: 1}
        kernel: open_kernels:quantize
        shape_function: open_kernels:quantize_shape
        examples:
          - {inputs: {x: [1], zero: -3}, attrs: {out: int8}, outputs: {y: [-2]}}
          - {inputs: {x: [200]}, outputs: {y: [200]}}
    """,
    "Unaware": """
        inputs: {x: {dtype: X}, like: {dtype: T, optional: true}}
        outputs: {y: {dtype: T}, z: {dtype: T}}
        attrs:
          X: {type: dtype}
          T: {type: dtype, choices: [int32, int64]}
          t: {type: string, default: int32, python_name: T}
        kernel: open_kernels:unaware
        examples: [{inputs: {x: 1}, outputs: {y: 1}}]
    """,
    "Total": """
        inputs: {xs: {dtype: T, count: n-items}}
        outputs: {total: {dtype: T}, size: {dtype: int64}}
        attrs: {T: {type: dtype, default: int32}, n-items: {type: int}}
        kernel: open_kernels:total
    """,
    "Cut": """
        inputs: {x: {dtype: float32, shape: [_]}}
        outputs:
          parts: {dtype: float32, count: n, shape: [1]}
          size: {dtype: int64}
        attrs: {n: {type: int, optional: true, minimum: 2}}
        tests: {requires: ["x.shape[0] > 1 if n is None else x.shape[0] == n"]}
        kernel: open_kernels:cut
        examples:
          - {inputs: {x: [1, 2, 3]}, outputs: {parts: [[1], [2], [3]], size: 3}}
    """,
    "Fields": """
        outputs: {fields: {dtype: Ts}}
        attrs: {Ts: {type: list(dtype), optional: true, choices: [int32, bool]}}
        kernel: open_kernels:fields
    """,
}
KERNELS = """
    import numpy as np

    def quantize(x, zero, *, out, scale):
        return (x * scale + (0 if zero is None else zero)).astype(out)
    def quantize_shape(x, zero, *, scale): return x.shape
    def unaware(x, like, **attrs):
        assert [*attrs] == ["T"]
        return x.astype(attrs["T"]), x.astype("int32")
    def total(xs, T, n_items): return sum(xs, np.zeros((), T)), np.int64(n_items)
    def cut(x, *, n): return np.split(x, n or len(x)), np.int64(len(x))
    def fields(*, Ts): return [np.ones((), dtype) for dtype in (["bool", "int32"] if Ts is None else Ts)]
"""


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("open")) as workspace:
        for name, body in SPECS.items():
            workspace.write(f"specs/{name}.yaml", f"        name: {name}{body}")
        workspace.write("open_kernels.py", KERNELS)
        yield workspace


@pytest.fixture(scope="module")
def ops(workspace):
    return workspace.library("open_ops")


def test_the_dtype_comes_from_the_caller_the_input_or_the_default(ops):
    for _ in range(5):
        assert ops.quantize([1]).dtype == "uint8"
        assert ops.quantize([1], np.int8(0)).dtype == "int8"
        assert ops.quantize([1], out=np.int8).dtype == "int8"
        assert ops.quantize([1], 2, out="int8").dtype == "int8"
        assert ops.quantize([1], attrs=ops.Quantize.Attrs().Out("int8")).dtype == "int8"


def test_the_dtype_must_fit_the_input_and_the_choices(ops):
    with pytest.raises(ValueError, match="zero must be int8, as out says, got uint8"):
        ops.quantize([1], np.uint8(0), out="int8")
    with pytest.raises(ValueError, match="out must be one of"):
        ops.quantize([1], out="int32")


def test_an_empty_list_leaves_its_dtype_open(ops):
    assert ops.total([]).total.dtype == "int32"
    assert ops.total([], T="float64").total.dtype == "float64"
    assert ops.total([1, 2, 3]) == (6, 3)


def test_a_kernel_that_does_not_name_the_attr_is_still_held_to_it(ops):
    assert [*inspect.signature(ops.unaware).parameters][2:4] == ["T_", "T"]
    assert ops.unaware(1).y.dtype == "int32"
    for options, wanted in [
        ({"T_": "int64"}, "int64 for y, got int32"),
        ({"T": "int8"}, "one of int32, int64 for y, got int8"),
        ({"T": "int64"}, "int64 again for z, got int32"),
    ]:
        with pytest.raises(errors.InternalError, match=wanted):
            ops.unaware(1, **options)


def test_each_override_gets_what_it_names(ops):
    for kernel in (
        lambda x, out, scale: x.astype("int8"),  # here `out` is an input
        lambda x, zero, *, scale, out: x.astype(out),
    ):
        with override_kernels({ops.Quantize: kernel}):
            assert ops.quantize([1], out="int8").dtype == "int8"


def test_a_node_takes_the_dtype_too(ops):
    graph = Graph()
    node = ops.Quantize(graph, [1], out="int8")
    twin = pickle.loads(pickle.dumps(node))
    assert (twin.attrs.out, twin.outputs.y.dtype) == ("int8", "int8")
    assert Session(graph).run([node])[0].dtype == "int8"
    node.zero = 3
    assert node.zero.dtype == "int8"
    node.zero = np.uint8(3)
    assert [p.message for p in verify(graph)] == [
        "zero must be int8, as out says, got uint8"
    ]
    node.out = None
    assert graph.attrs_of(node, inferred=True)["out"] == "uint8"
    assert Session(graph).run([node])[0].tolist() == [4]


def test_attrs_pickled_without_the_dtype_leave_it_open(ops):
    restored = attrs._restore(ops.Quantize.Attrs, {"scale": 2.0})
    assert (restored.scale, restored.out) == (2, None)


def test_the_kernel_decides_a_count_that_is_left_out(ops):
    for x in [[1, 2, 3], [4, 5]] * 5:
        parts, size = ops.cut(x)
        assert ([part.item() for part in parts], size) == (x, len(x))
    assert [field.dtype for field in ops.fields()] == ["bool", "int32"]
    assert [field.dtype for field in ops.fields(Ts=["int32"])] == ["int32"]


@pytest.mark.parametrize(
    ("parts", "wanted"),
    [
        ([np.ones(1, "float32")], "n must be at least 2, got 1"),
        ([np.ones(1)] * 2, r"float32 for parts\[0\], got float64"),
        ([np.ones(2, "float32")] * 2, r"shape \[1\] for parts\[0\], got \[2\]"),
        (np.ones((2, 1), "float32"), "a list for parts, got ndarray"),
    ],
)
def test_the_rest_of_the_spec_holds_for_an_open_list(ops, parts, wanted):
    with (
        override_kernels({ops.Cut: lambda x, n: (parts, np.int64(0))}),
        pytest.raises(errors.InternalError, match=wanted),
    ):
        ops.cut([1])


def test_a_graph_asks_for_the_count(ops):
    graph = Graph()
    cut, fields = ops.Cut(graph, [1, 2]), ops.Fields(graph)
    for name, use in [
        ("n", lambda: cut.outputs),
        ("n", lambda: Session(graph).run([cut])),
        ("Ts", lambda: Session(graph).run([fields])),
        ("Ts", lambda: ops.Total(graph, [fields])),
    ]:
        with pytest.raises(ValueError, match=f"{name} must be given in a graph"):
            use()
    assert [problem.node for problem in verify(graph)] == [cut, fields]
    cut.n = 2
    assert Session(graph).run(cut.outputs.parts) == [[1], [2]]


def test_the_docs_say_what_leaving_out_means(ops, workspace):
    pages = workspace.root / "generated/docs"
    assert "the dtype of `zero`, else uint8." in (pages / "Quantize.md").read_text()
    assert "the kernel decides" in (pages / "Cut.md").read_text()


def test_the_links_and_the_generated_tests_pass(ops, workspace):
    check = workspace.run("check")
    assert check.status == 0, check.output
    right = "not unaware or example"  # its kernel is wrong for int64, on purpose
    tests = workspace.spawn("pytest", "-q", "generated/tests", "-k", right)
    assert tests.status == 0, tests.output
