"""The C++ back ends, compiled once for all of these tests."""

import importlib
import os
import sys

import pytest

from tests.project.llm_ops import llm_ops_workspace

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llm_ops")
    with llm_ops_workspace(folder, with_cpp=True) as workspace:
        workspace.generate()
        run = workspace.run("build")
        assert run.status == 0 and "warning" not in run.output, run.output
        yield workspace


@pytest.fixture
def ops(project, monkeypatch):
    monkeypatch.delenv("OPWRIGHT_TEST_DEVICE", raising=False)
    sys.path[:0] = [str(project.root), str(project.root / "generated")]
    return importlib.import_module("llm_ops.torch")


def test_they_agree_with_their_references(project):
    files = (f"generated/tests/test_{op}.py" for op in ("nms", "rms_norm", "swiglu"))
    environment = os.environ | {"OPWRIGHT_TEST_DEVICE": ""}
    chosen = "backend_cpp or layouts or example"
    run = project.spawn("pytest", "-v", "-k", chosen, *files, env=environment)
    assert run.status == 0, run.output
    assert run.output.count("test_backend_cpp PASSED") == 3


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_tensors_go_in_and_out_with_no_copy(ops, monkeypatch, dtype):
    binary = sys.modules["llm_ops._swiglu"]._OP.native_kernel._entry.binary
    run, seen = binary.run, []

    def watched(plan, seed, inputs, outputs):
        seen.extend(array.ctypes.data for array in (*inputs, *outputs))
        return run(plan, seed, inputs, outputs)

    monkeypatch.setattr(binary, "run", watched)
    x = torch.randn(8, 3).to(getattr(torch, dtype)).T
    y = ops.swiglu(x)
    assert seen == [x.data_ptr(), y.data_ptr()]
    gate, value = x.double().chunk(2, -1)
    torch.testing.assert_close(y, (torch.nn.functional.silu(gate) * value).to(x.dtype))


def test_a_compiled_model_trains(ops):
    x, weight = torch.randn(4, 6, requires_grad=True), torch.randn(6)
    y = torch.compile(ops.rms_norm, backend="aot_eager", fullgraph=True)(x, weight)
    expected = torch.nn.functional.rms_norm(x, [6], weight, 1e-6)
    torch.testing.assert_close(
        (y, torch.autograd.grad(y.sum(), x)),
        (expected, torch.autograd.grad(expected.sum(), x)),
    )
