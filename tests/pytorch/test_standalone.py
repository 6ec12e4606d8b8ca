"""A standalone library's operators need nothing of opwright."""

import pytest

pytest.importorskip("torch")

PROGRAM = """\
import sys

sys.modules.update(dict.fromkeys(["opwright", "opwright_runtime", "numba"]))
sys.path.append("generated")

import my_ops

my_ops.scale_shift([[1]], [1])
assert "torch" not in sys.modules

import pytest
import torch

from my_ops import torch as ops

fast = torch.compile(ops.scale_shift, fullgraph=True, backend="aot_eager")
assert fast(torch.tensor([[1.0, 2.0]]), [3, 4], shift=1.0).tolist() == [[4, 9]]
sys.exit(pytest.main(["-q", "--import-mode=importlib", "-k", "test_torch"]))
"""


def test_it_compiles_and_passes_its_tests(workspace):
    workspace.add_scale_shift()
    workspace.generate("--package", "my_ops", "--standalone", "--target", "torch")
    workspace.write("program.py", PROGRAM)
    run = workspace.spawn("program")
    assert run.status == 0 and run.lines[-1].startswith("1 passed"), run.output


def test_a_torch_reference_runs_without_the_target(workspace):
    tensors = "inputs: {x: {dtype: float32}}\noutputs: {y: {dtype: float32}}"
    workspace.write(
        "specs/Neg.yaml", f"name: Neg\n{tensors}\nkernel: torch:neg\narrays: torch"
    )
    workspace.generate("--package", "lone", "--standalone")
    start = PROGRAM.partition("import my_ops")[0]
    workspace.write("program.py", start + "import lone\nassert lone.neg(2) == -2")
    run = workspace.spawn("program")
    assert run.status == 0, run.output
