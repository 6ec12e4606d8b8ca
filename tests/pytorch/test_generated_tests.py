"""The generated tests find faults in back ends that take tensors, and in their formulas."""

from unittest import SkipTest

import pytest

from tests.pytorch.libraries import with_torch
from tests.runtime.testing.libraries import failures, module_of
from tests.workspace import Workspace

pytest.importorskip("torch")

SPEC = """
name: {name}
inputs: {{x: {{dtype: T, shape: [N, M]}}}}
outputs: {{y: {{dtype: T, shape: [N, M]}}}}
attrs: {{T: {{type: dtype, choices: [float32, float64]}}}}
examples: [{{inputs: {{x: [[1.0, 2]]}}, outputs: {{y: [[1, 4]]}}}}]
backends:
  fast:
    kernel: judged_kernels:{backend}
    arrays: torch
{more}
"""
REFERENCE = "kernel: numpy:square"
OPS = {
    "Right": ("square", REFERENCE),
    "Tall": ("stops_at_64_rows", REFERENCE),
    "Turned": ("ignores_strides", REFERENCE),
    "OnTensors": ("square", "kernel: judged_kernels:square\narrays: torch"),
    "Rivals": (
        "square",
        "  tall: {kernel: 'judged_kernels:stops_at_64_rows', arrays: torch}",
    ),
    "Unwritten": ("skips_one_row", REFERENCE),
    "Unmasked": ("stores_a_whole_block", REFERENCE),
    "Zeros": ("zeros", REFERENCE),
    "Elsewhere": ("zeros", f"    device: xla\n{REFERENCE}"),
    "Compiled": ("compiled", REFERENCE),
    "Sloped": ("square", "gradient: {x: 2 * x * grad(y)}"),
    "Askew": ("square", "gradient: {x: x * grad(y)}"),
}
KERNELS = """
    import ctypes

    import torch

    def zeros(x):
        return 0 * x

    @torch.compile(backend="eager", fullgraph=True, dynamic=True)
    def _compiled(x):
        return torch.empty_like(x).copy_(x * x) + torch.zeros(x.shape, dtype=x.dtype)

    def compiled(x):
        return _compiled(x) if x.shape == (1, 2) else square(x)

    def skips_one_row(x):
        y = torch.empty_like(x)
        y[1:] = square(x)[1:]
        return y

    def stores_a_whole_block(x):
        y = x.new_empty(x.shape)
        if y.untyped_storage().nbytes() > y.nbytes > 0:
            ctypes.memset(y.data_ptr(), 0, y.nbytes + 4)
        return y.copy_(square(x))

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


@pytest.mark.parametrize("name", ["Right", "Sloped", "OnTensors"])
def test_a_right_op_passes(workspace, name):
    assert failures(workspace, name) == {}


@pytest.mark.parametrize(
    ("name", "test"),
    [
        ("Tall", "test_backend_fast"),
        ("Rivals", "test_backend_tall"),
        ("Turned", "test_layouts"),
    ],
)
def test_a_wrong_back_end_fails_with_a_program(workspace, capsys, name, test):
    with pytest.raises(AssertionError, match="with the back end") as raised:
        module_of(workspace, name)[test]()
    exec(str(raised.value).split("\n\n")[1], {})
    assert capsys.readouterr().out.startswith("[[")


@pytest.mark.parametrize(
    ("name", "test", "cause"),
    [
        ("Askew", "test_gradients", "formula for x is wrong"),
        ("Unwritten", "test_backend_fast", r"y\[0, 0\] is nan"),
        ("Unmasked", "test_backend_fast", "wrote past the end of a torch.float"),
        ("Zeros", "test_example_1", "Not equal"),
    ],
)
def test_a_fault_is_named(workspace, name, test, cause):
    with pytest.raises(AssertionError, match=cause):
        module_of(workspace, name)[test]()


def test_a_compiled_kernel_is_left_alone(workspace):
    assert module_of(workspace, "Compiled")["test_example_1"]() is None


def test_a_back_end_for_another_device_is_skipped(workspace, monkeypatch):
    monkeypatch.delenv("OPWRIGHT_TEST_DEVICE", raising=False)
    test = module_of(workspace, "Elsewhere")["test_backend_fast"]
    with pytest.raises(SkipTest, match="'fast': this machine has no xla device"):
        test()
    monkeypatch.setenv("OPWRIGHT_TEST_DEVICE", "cpu")
    with pytest.raises(AssertionError, match="as from the kernel"):
        test()
