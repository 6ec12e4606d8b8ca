"""`test_torch` finds faults in back ends that take tensors, and in their formulas."""

import pytest

from tests.pytorch.libraries import with_torch
from tests.runtime.testing.libraries import module_of
from tests.workspace import Workspace

pytest.importorskip("torch")

SPEC = """
name: {name}
inputs: {{x: {{dtype: T, shape: [N, M]}}}}
outputs: {{y: {{dtype: T, shape: [N, M]}}}}
attrs: {{T: {{type: dtype, choices: [float32, float64]}}}}
backends: {{fast: {{kernel: "judged_kernels:{backend}", arrays: torch}}}}
examples: [{{inputs: {{x: [[1.0, 2]]}}, outputs: {{y: [[1, 4]]}}}}]
{more}
"""
REFERENCE = "kernel: numpy:square"
OPS = {
    "Right": ("square", REFERENCE),
    "Tall": ("stops_at_64_rows", REFERENCE),
    "Turned": ("ignores_strides", REFERENCE),
    "Sloped": ("square", "gradient: {x: 2 * x * grad(y)}"),
    "Askew": ("square", "gradient: {x: x * grad(y)}"),
}
KERNELS = """
    def square(x):
        return x * x

    def stops_at_64_rows(x):
        y = x * x
        y[64:] = 0
        return y

    def ignores_strides(x):
        return square(x if x.is_contiguous() else x.as_strided(x.shape, (1, 1)))
"""


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("judged")) as workspace:
        for name, (backend, more) in OPS.items():
            text = SPEC.format(name=name, backend=backend, more=more)
            workspace.write(f"specs/{name}.yaml", text)
        workspace.write("judged_kernels.py", KERNELS)
        with_torch(workspace, "judged_ops")
        yield workspace


@pytest.mark.parametrize("name", ["Right", "Sloped"])
def test_a_right_op_passes(workspace, name):
    assert module_of(workspace, name)["test_torch"]() is None


@pytest.mark.parametrize("name", ["Tall", "Turned"])
def test_a_wrong_back_end_fails_with_a_program(workspace, capsys, name):
    with pytest.raises(AssertionError, match="back end 'fast' in PyTorch") as raised:
        module_of(workspace, name)["test_torch"]()
    exec(str(raised.value).split("\n\n")[1], {})
    assert capsys.readouterr().out.startswith("[[")


def test_a_wrong_formula_fails_without_a_numpy_kernel(workspace):
    with pytest.raises(AssertionError, match="formula for x is wrong"):
        module_of(workspace, "Askew")["test_torch"]()
