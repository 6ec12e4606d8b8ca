"""`vjp` evaluates formulas. The expected values are worked out by hand."""

import textwrap

import numpy as np
import pytest

from opwright_runtime import errors, vjp
from opwright_runtime.gradients import gradient_of
from tests.workspace import Workspace

SPECS = {
    "Affine": """
        inputs:
          x: {dtype: T, shape: [B..., D]}
          weight: {dtype: T, shape: [D], python_name: w}
          bias: {dtype: float64, shape: ['...'], optional: true}
          frozen: {dtype: T, optional: true}
        outputs:
          y: {dtype: T, shape: [B..., D]}
          extra: {dtype: T, shape: [D], optional: true, when: more}
          count: {dtype: T}
        attrs: {T: {type: dtype}, more: {type: bool, default: false}}
        let: {half: D / 2}
        gradient:
          x: grad(y) * conj(weight) * half
          weight: grad(y) * conj(x) + grad(extra)
          bias: grad(y) if more else 0
    """,
    "Exp": """
        inputs: {x: {dtype: float32}}
        outputs: {y: {dtype: float32, shape: x.shape}}
        kernel: numpy:exp
        gradient: {x: grad(y) * y}
    """,
    "Noisy": "extends: Exp\nstateful: true",
    "Short": """
        inputs: {x: {dtype: float32}}
        outputs: {y: {dtype: float32, shape: []}}
        gradient: {x: grad(y)}
    """,
    "Pair": """
        inputs: {a: {dtype: float32}, b: {dtype: float32, optional: true}}
        outputs: {p: {dtype: float32}, q: {dtype: float32}}
        attrs: {k: {type: float}}
        kernel: gradient_kernels:pair
    """,
    "Both": """
        inputs:
          a: {dtype: float32}
          b: {dtype: float32}
          c: {dtype: float32, optional: true}
        outputs: {y: {dtype: float32, shape: a.shape}}
        attrs: {axis: {type: int, default: -1, axis_of: a}}
        gradient:
          a, b: lib.pair(grad(y), c, k=axis + 2)
    """,
    "Open": """
        inputs: {x: {dtype: float32}, like: {dtype: U, optional: true}}
        outputs: {y: {dtype: float32, shape: x.shape}}
        attrs:
          U: {type: dtype, default: float64}
          table: {type: tensor, default: [2, 3]}
        gradient:
          x: lib.itemsize(grad(y), of=U) * table
    """,
    "Itemsize": """
        inputs: {x: {dtype: float32}}
        outputs: {y: {dtype: float32}}
        attrs: {of: {type: dtype}}
        kernel: gradient_kernels:itemsize
    """,
    "Lists": """
        inputs: {xs: {dtype: float32, count: N}, at: {dtype: int32, shape: []}}
        outputs: {ys: {dtype: float32, count: N, shapes: "[x.shape for x in xs]"}}
        attrs: {N: {type: int}}
        gradient:
          xs: "[g * N * xs[at.value].shape[0] for g in grad(ys)]"
    """,
}
KERNELS = """
import numpy as np

pair = lambda a, b, *, k: (a * k, -a if b is None else b)
itemsize = lambda x, *, of: x * np.dtype(of).itemsize
"""


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("gradients")) as workspace:
        for name, text in SPECS.items():
            file = workspace.write(f"specs/{name}.yaml", text)
            file.write_text(f"name: {name}\n{file.read_text()}")
        workspace.write("gradient_kernels.py", KERNELS)
        yield workspace.library("gradient_ops")


def lists(found):
    return {name: np.asarray(value).tolist() for name, value in found.items()}


AFFINE = {"x": [[1.0, 2, 3], [4, 5, 6]], "w": [2, 4, 6]}
ONES = {"y": np.ones((2, 3), "float32")}


def test_results_are_summed_and_cast(ops):
    found = vjp(ops.affine, {**AFFINE, "bias": [[0], [0]]}, ONES, more=True)
    assert lists(found) == {"x": [[3, 6, 9]] * 2, "w": [5, 7, 9], "bias": [[3], [3]]}
    assert [a.dtype for a in found.values()] == ["float32", "float32", "float64"]


def test_zero_stands_for_zeros(ops):
    assert vjp(ops.Affine, {**AFFINE, "bias": [1]}, ONES)["bias"].tolist() == [0]


def test_a_gradient_that_is_left_out_is_zeros(ops):
    found = vjp(ops.affine, AFFINE, {"extra": [1, 2, 3]}, more=True)
    assert lists(found) == {"x": [[0, 0, 0]] * 2, "w": [2, 4, 6]}


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "complex64"])
def test_dtypes_are_kept(ops, dtype):
    x = np.array([1, 2], dtype)
    found = vjp(ops.affine, {"x": x, "w": x}, {"y": [3, 1]})
    assert found["x"].dtype == dtype and found["x"].tolist() == [3, 2]


def test_complex_numbers(ops):
    found = vjp(
        ops.affine, {"x": [1j], "w": [2j], "bias": [0]}, {"y": [1 + 1j]}, more=True
    )
    assert lists(found) == {"x": [1 - 1j], "w": [1 - 1j], "bias": [1]}


def test_no_formula_is_an_error_and_never_a_zero(ops):
    with pytest.raises(KeyError, match="frozen has no gradient"):
        vjp(ops.affine, {**AFFINE, "frozen": 1}, ONES)["frozen"]
    with pytest.raises(errors.UnimplementedError, match="Pair: .* no gradient"):
        vjp(ops.pair, {"a": 1}, {"p": 1}, k=1)
    assert vjp(ops.affine, {"x": [1], "w": [1]}, {"y": [1]}) == {}


@pytest.mark.parametrize(
    ("grads", "words"),
    [
        (
            {"count": 1},
            "count isn't differentiable; the op takes gradients for y, extra",
        ),
        ({"z": 1}, "there is no output 'z'"),
        ({"y": [1, 2]}, r"gradient of y must be float32\[2, 3\], got float32\[2\]"),
        ({"y": np.ones((2, 3))}, "got float64"),
        ({"extra": [1, 2, 3]}, "the call has no such output"),
    ],
)
def test_bad_gradients(ops, grads, words):
    with pytest.raises(errors.InvalidArgumentError, match=f"Affine: .*{words}"):
        vjp(ops.affine, AFFINE, grads)


def test_an_output_is_computed_unless_it_is_given(ops):
    assert vjp(ops.exp, {"x": 0}, {"y": 3})["x"] == 3
    assert vjp(ops.exp, {"x": 0, "y": 2}, {"y": 3})["x"] == 6
    assert vjp(ops.noisy, {"x": 0, "y": 2}, {"y": 3})["x"] == 6
    with pytest.raises(errors.InvalidArgumentError, match="pass y among the inputs"):
        vjp(ops.noisy, {"x": 0}, {"y": 3})


def test_a_result_of_the_wrong_shape(ops):
    with pytest.raises(errors.InternalError, match=r"shape \[\] for x, .* shape \[2\]"):
        vjp(ops.short, {"x": [1, 2]}, {"y": 1})


def test_one_call_serves_several_inputs(ops):
    inputs = {"a": [[1]], "b": 1}
    assert lists(vjp(ops.both, inputs, {"y": [[2]]})) == {"a": [[6]], "b": -2}
    assert vjp(ops.both, {**inputs, "c": 7}, {"y": [[2]]})["b"] == 7


def test_an_inferred_attr_and_a_tensor_attr(ops):
    assert vjp(ops.open, {"x": [0, 0]}, {"y": [1, 1]})["x"].tolist() == [16, 24]
    with pytest.raises(errors.InvalidArgumentError, match="must broadcast together"):
        vjp(ops.open, {"x": [0, 0, 0]}, {"y": [1, 1, 1]})


def test_a_standalone_library_has_its_own_vjp(workspace):
    workspace.write("pyproject.toml", "[tool.opwright]\nstandalone = true\n")
    text = textwrap.dedent(SPECS["Exp"]).replace("* y", "* lib.exp(x)")
    workspace.write("specs/Exp.yaml", f"name: Exp{text}")
    solo = workspace.library("solo")
    assert solo.runtime.vjp(solo.exp, {"x": 0}, {"y": 3})["x"] == 3


def test_lists(ops):
    found = vjp(ops.lists, {"xs": [[1], [1, 2, 3]], "at": 1}, {"ys": [[2], None]})
    assert [a.tolist() for a in found["xs"]] == [[12], [0, 0, 0]]


def test_results_share_no_memory_with_arguments(ops):
    x = np.ones(2)
    found = vjp(ops.affine, {"x": x, "w": x, "bias": x}, {"y": x}, more=True)
    assert not np.shares_memory(found["bias"], x)


def test_what_formulas_read(ops):
    affine = gradient_of(ops.affine._op)
    assert affine.inputs == {"x", "weight", "bias"} and affine.outputs == {"y", "extra"}
    assert affine.reads(["x"]) == ({"weight"}, set(), set())
    assert affine.reads(["bias"]) == (set(), set(), {"more"})
    assert gradient_of(ops.exp._op).reads(["x"]) == (set(), {"y"}, set())
    assert gradient_of(ops.lists._op).reads(["xs"]).inputs == {"at"}
