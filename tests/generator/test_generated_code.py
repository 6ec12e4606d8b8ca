"""No spec makes the generator emit broken code."""

import inspect
import json
import math
import runpy
import sys
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opwright.resolve.identifiers import snake_case
from opwright_runtime import Graph, errors
from tests.runtime.testing.libraries import module_of
from tests.workspace import SCALE_SHIFT, Workspace

AWKWARD_NAMES = [
    *("lambda", "None", "self", "cls", "attrs", "name", "graph", "outputs", "count"),
    *("index", "float", "int", "str", "list", "tuple", "bool", "np", "rt", "ops"),
    *("testing", "dialect", "Literal", "Self", "Sequence", "NamedTuple", "Attrs"),
    *("Outputs", "value", "super", "Truncate", "truncate", "outputs...", "_OP"),
    *("__init__", "2d", "a-b", "a_b", "é", "ﬁ", "fi", "_", "out", "object", "mro"),
]
AWKWARD_OPS = [
    *("While", "None", "Any", "List", "Float", "Str", "Visitor", "Dialect", "RawOps"),
    *("Rt", "Attrs", "Outputs", "Literal", "Self", "Namespace>Test", "LRN", "Lrn"),
    *("my_op", "MyOp", "_Arg", "3D", "Index", "TYPE_CHECKING", "Conftest"),
]
AWKWARD_TEXT = 'a """ b \\ {{ c }} {% d %} | <e> \\N{f} \x00\r\x0c\u2028 ```\n  "g"'


def flow(value):
    """YAML for `value`, whose infinities JSON can't spell."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(k)}: {flow(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    if isinstance(value, str):
        return '"' + "".join(f"\\U{ord(c):08x}" for c in value) + '"'
    if isinstance(value, float) and not math.isfinite(value):
        return str(value).replace("inf", ".inf").replace("nan", ".nan")
    return json.dumps(value)


def run_generated_tests(workspace):
    for file in (workspace.root / "generated/tests").glob("test_*.py"):
        for name, test in runpy.run_path(str(file)).items():
            if name.startswith("test_"):
                test()


def assert_sorted(workspace):
    """Whether or not the project counts the package, or the runtime, as its own."""
    for own in ([], ["my_ops"], ["my_ops", "opwright_runtime"]):
        options = ["--isolated", "--config", f"lint.isort.known-first-party={own}"]
        run = workspace.spawn(
            "ruff", "check", "--select=I,RUF022", *options, "generated"
        )
        assert run.status == 0, run.output


names = st.sampled_from(AWKWARD_NAMES) | st.text(min_size=1, max_size=4)
texts = st.just(AWKWARD_TEXT) | st.text('"\\\n #`|<{é\x07', max_size=12)
VALUES = {
    "int": st.integers(-(2**63), 2**63 - 1),
    "float": st.floats(),
    "bool": st.booleans(),
    "string": texts,
    "dtype": st.sampled_from(["float32", "bfloat16", "string", "qint8"]),
    "shape": st.none() | st.lists(st.none() | st.integers(0, 9), max_size=2),
    "tensor": st.sampled_from(
        [1, [1.5, math.inf], ["a"], {"dtype": "bfloat16", "value": [1]}]
    ),
    "func": texts,
}


@st.composite
def attrs(draw):
    kind, is_list = draw(st.sampled_from(list(VALUES))), draw(st.booleans())
    attr = {"type": f"list({kind})" if is_list else kind, "doc": draw(texts)}
    item = VALUES[kind]
    if kind in ("int", "string", "dtype") and draw(st.booleans()):
        attr["choices"] = draw(st.lists(item, min_size=1, max_size=3))
        item = st.sampled_from(attr["choices"])
    default = draw(st.lists(item, max_size=2) if is_list else item)
    return attr | draw(st.sampled_from([{}, {"optional": True}, {"default": default}]))


args = st.fixed_dictionaries(
    {"dtype": st.sampled_from(["int32", "Titem", "Tlist"]), "doc": texts},
    optional={"optional": st.booleans(), "python_name": names},
)
TYPE_ATTRS = {"Titem": {"type": "dtype"}, "Tlist": {"type": "list(dtype)"}}
specs = st.fixed_dictionaries(
    {
        "summary": texts,
        "description": texts,
        "inputs": st.dictionaries(names, args, max_size=3),
        "outputs": st.dictionaries(names, args, max_size=3),
        "attrs": st.dictionaries(names, attrs(), max_size=5).map(TYPE_ATTRS.__or__),
    }
)


@settings(max_examples=30)
@given(st.dictionaries(st.sampled_from(AWKWARD_OPS), specs, min_size=1, max_size=3))
def test_any_library_imports_and_passes_its_own_tests(library):
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        for index, (name, spec) in enumerate(library.items()):
            workspace.write(f"specs/{index}.yaml", flow({"name": name, **spec}))
        ops = workspace.library()
        assert set(ops.dialect.opcodes) == set(library)
        assert all(getattr(ops, name) for name in ops.__all__)
        run_generated_tests(workspace)


@pytest.mark.slow
def test_awkward_names_pass_black_and_mypy(workspace):
    kinds = ["float", "list(int)", "string", "bool", "dtype", "shape", "func", "tensor"]
    as_args = {name: {"dtype": "int32", "count": "N"} for name in AWKWARD_NAMES}
    as_attrs = {
        name: {"type": kinds[index % len(kinds)], "optional": True, "doc": AWKWARD_TEXT}
        for index, name in enumerate(AWKWARD_NAMES)
    }
    count = {"N": {"type": "int"}}
    small = {
        "inputs": {"x": {"dtype": "int32", "count": "N"}},
        "outputs": {"y": {"dtype": "int32", "count": "N"}},
        "attrs": {**count, "a": {"type": "list(float)", "default": [math.inf]}},
        "summary": AWKWARD_TEXT,
    }
    library = {
        **dict.fromkeys(AWKWARD_OPS, small),
        "All": {"inputs": as_args, "outputs": as_args, "attrs": as_attrs | count},
    }
    for index, (name, spec) in enumerate(library.items()):
        workspace.write(f"specs/{index}.yaml", flow({"name": name, **spec}))
    workspace.library()
    run_generated_tests(workspace)
    assert workspace.run("generate", "--package", "my_ops").status == 0
    workspace.write(
        "misuse.py",
        """
        import my_ops as ops
        ops.whlie_([1])
        ops.while_([1], a="text")
        ops.raw_ops.While([1], b=1)
        ops.While.Attrs().A([1.0]).a = ()
        """,
    )
    assert_sorted(workspace)
    run = workspace.spawn("mypy", "--strict", "generated/my_ops", "misuse.py")
    faulty = [line.split(": ")[0] for line in run.lines if ": error:" in line]
    assert faulty == [f"misuse.py:{line}" for line in (3, 4, 5, 6)], run.output


def test_imports_and_exports_are_sorted_as_ruff_wants(workspace):
    names = ["A", "AB", "Ab", "A_b", "A2", "A10", "A02", "A010", "A1b", "É", "算", "z9"]
    for index, name in enumerate([*names, "Long" * 12, "Op1234567890", "Op999999999"]):
        workspace.write(f"specs/{index}.yaml", f"name: {name}")
    workspace.write("specs/b.yaml", "{name: Zeta, python_name: BETA}")
    workspace.write("specs/c.yaml", "{name: delta, python_name: Gamma}")
    workspace.write(
        "specs/d.yaml",
        """
        name: Renames
        attrs:
          NamedTuple: {type: int, choices: [1], default: 1}
          int: {type: int, default: 1}
          str: {type: tensor, default: {dtype: bfloat16, value: [1]}}
        """,
    )
    assert workspace.run("generate", "--package", "my_ops").status == 0
    assert_sorted(workspace)


@pytest.mark.slow
def test_numpy_scalars_as_attrs_run_and_type_check(workspace):
    workspace.write(
        "specs/a.yaml",
        """
        name: A
        attrs:
          i: {type: int, default: 0}
          f: {type: float, optional: true}
          b: {type: bool, default: false}
          c: {type: int, choices: [1, 2], default: 1}
          fs: {type: list(float), default: []}
          s: {type: shape, default: []}
        """,
    )
    workspace.library()
    use = workspace.write(
        "use.py",
        """\
        import numpy as np
        import my_ops as ops
        from opwright_runtime import Graph
        n, x = np.int64(2), np.float32(0.5)
        attrs = ops.A.Attrs(i=n, b=np.True_, c=n, fs=[x, n, 1.0], s=[n, None]).F(x)
        node = ops.A(Graph(), attrs=attrs, f=n)
        node.i = np.uint8(3)
        stored: tuple[int, float | None, bool] = node.i, node.f, node.b
        def calls() -> None:
            ops.a(i=n, f=x, b=np.True_, c=n, fs=[x], s=(n,))
            ops.a(i=x)
            ops.a(b=n)
            ops.a(c=3)
        """,
    )
    assert runpy.run_path(str(use))["stored"] == (3, 2.0, True)
    run = workspace.spawn("mypy", "--strict", "generated/my_ops", "use.py")
    faulty = [line.split(": ")[0] for line in run.lines if ": error:" in line]
    assert faulty == [f"use.py:{line}" for line in (11, 12, 13)], run.output


def test_names(workspace):
    workspace.write(
        "specs/a.yaml",
        """
        name: While
        inputs:
          lambda: {dtype: int32}
          name: {dtype: int32}
          split: {dtype: int32}
          reduction_indices: {dtype: int32, python_name: axis}
        outputs: {count: {dtype: int32}, outputs...: {dtype: int32}}
        attrs:
          split: {type: int, default: 1}
          np: {type: string, default: "\\0\\n"}
          float: {type: float, default: -.inf}
          Truncate: {type: bool, default: false}
        """,
    )
    ops = workspace.library()
    assert list(inspect.signature(ops.while_).parameters) == [
        *("lambda_", "name", "split", "axis", "split_", "np", "float", "Truncate"),
        "attrs",
    ]
    assert ops.raw_ops.While is ops.while_
    assert ops.While.Outputs._fields == ("count_", "outputs___")
    attrs = ops.While.Attrs().Truncate(True)
    assert (attrs.Truncate_, attrs.np, attrs.float) == (True, "\0\n", -math.inf)
    node = ops.While(Graph(), name="loop", attrs=attrs.Split(5))
    assert (node.name, node.name_, node.split_) == ("loop", None, 5)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Conv2DBackpropInput", "conv2d_backprop_input"),
        ("AvgPool3D", "avg_pool3d"),
        ("TopKV2", "top_kv2"),
        ("FIFOQueueV2", "fifo_queue_v2"),
        ("BatchToSpaceND", "batch_to_space_nd"),
        ("Namespace>TestStringOutput", "namespace_test_string_output"),
    ],
)
def test_snake_case_is_tensorflows(name, expected):
    assert snake_case(name) == expected


def test_docs_reach_the_docstring_as_text(workspace):
    text = 'Say """hi""" to {{ x }} in C:\\new\\'
    workspace.write("specs/a.yaml", flow({"name": "A", "summary": text}))
    assert workspace.library().a.__doc__ == text


def test_an_op_without_a_kernel_is_unimplemented_and_a_deprecated_one_warns(workspace):
    workspace.write("specs/a.yaml", "name: A\ndeprecated: {since: 3, note: Use B.}")
    ops = workspace.library()
    warns = pytest.warns(DeprecationWarning, match=r"A is deprecated\. Use B\.")
    with (
        warns as caught,
        pytest.raises(errors.UnimplementedError, match="A: the op has no kernel"),
    ):
        ops.a()
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("body", "has_examples", "failure"),
    [
        ("return x * scale + shift", True, None),
        ("return x * scale + shift", False, None),
        ("return x * scale - shift", True, "Not equal to tolerance"),
        ("return (x * scale + shift).astype('float32')", True, "must return float64"),
        ("x *= scale; return x + shift", True, "the kernel changed an input"),
        ("return x.T", False, "must return shape"),
    ],
)
def test_generated_tests_fail_just_when_the_kernel_is_wrong(
    workspace, body, has_examples, failure
):
    spec = SCALE_SHIFT if has_examples else SCALE_SHIFT.partition("examples")[0]
    workspace.write("specs/a.yaml", spec)
    workspace.write("my_kernels.py", f"def scale_shift(x, scale, shift, mode): {body}")
    workspace.library()
    if failure is None:
        run_generated_tests(workspace)
    else:
        with pytest.raises((AssertionError, errors.InternalError), match=failure):
            run_generated_tests(workspace)


def test_generated_tests_can_check_another_back_end(workspace, monkeypatch):
    workspace.add_scale_shift()
    workspace.write(
        "backend.py",
        """
        import my_ops
        GOOD = {my_ops.ScaleShift: lambda x, scale, shift, mode: shift + scale * x}
        BAD = {my_ops.scale_shift: lambda x, scale, shift, mode: x}
        """,
    )
    workspace.generate("--package", "my_ops")
    for kernels, summary in [("GOOD", "11 passed"), ("BAD", "2 failed, 9 passed")]:
        monkeypatch.setenv("OPWRIGHT_TEST_KERNELS", f"backend:{kernels}")
        assert summary in workspace.spawn("pytest", "-q", "generated/tests").lines[-1]


def test_complex_infinities_and_binary_strings_are_written_as_python(workspace):
    workspace.write(
        "specs/a.yaml",
        """
name: A
attrs:
  t: {type: tensor, default: {dtype: complex64, value: [-.inf, 0.1]}}
  s: {type: string, default: ""}
examples: [{attrs: {s: !!binary /w==}}]
""",
    )
    assert workspace.run("generate", "--formatter=none")[0] == 0
    files = workspace.root / "generated"
    assert (
        'rt.constant([-rt.inf, 0.1], "complex64")' in (files / "ops/_a.py").read_text()
    )
    assert r'ops.a(s="\udcff")' in (files / "tests/test_a.py").read_text()


@pytest.mark.parametrize("default", ["", "default: float16"])
def test_a_drawn_call_asks_for_a_dtype_that_the_kernel_has(workspace, default):
    workspace.write(
        "specs/a.yaml",
        f"""
name: A
attrs:
  to:
    type: dtype
    choices: [float16, float32, float64]
    kernel_dtypes: [float64]
    {default}
kernel: my_kernels:a
""",
    )
    workspace.write("my_kernels.py", "asked = set()\ndef a(to): asked.add(to)\n")
    workspace.library("my_ops")
    module_of(workspace, "A")["test_results"]()
    assert sys.modules["my_kernels"].asked == {"float64"}
