"""The generated tests of `NAME.jax` pass on right libraries, and fail on wrong ones."""

import re

import pytest

from tests.jax.library import KERNELS, SPECS
from tests.project.llm_ops import llm_ops_workspace

pytest.importorskip("jax")

PYTEST = ("pytest", "-q", "-rsf", "--import-mode=importlib")
STANDALONE = """\
import sys

sys.modules.update(dict.fromkeys(["opwright", "opwright_runtime", "numba", "torch"]))
sys.path.append("generated")

import my_ops

my_ops.scale_shift([[1]], [1])
assert "jax" not in sys.modules

import pytest

from my_ops import jax as ops

assert ops.scale_shift([[1.0, 2.0]], [3, 4], shift=1.0).tolist() == [[4, 9]]
sys.exit(pytest.main(["-q", "--import-mode=importlib", "-k", "test_jax"]))
"""
WITH_FAULTS = """\
name: Double
inputs: {x: {dtype: float32, shape: [N]}}
outputs: {y: {dtype: float32, shape: [N]}}
kernel: for_jax_kernels:double
backends:
  right: {kernel: "for_jax_kernels:double", arrays: jax, when: N == 3}
  wrong: {kernel: "for_jax_kernels:triple_in_jax", arrays: jax, when: N == 2}
gradient: {x: 2 * grad(y)}
tests: {requires: [N <= 3]}
"""


def test_llm_ops(tmp_path):
    pytest.importorskip("torch")
    with llm_ops_workspace(tmp_path) as project:
        project.generate()
        run = project.spawn(*PYTEST, "-k", "test_jax")
        count = len([*(tmp_path / "generated/llm_ops/jax").glob("_[a-z]*.py")])
    assert run.status == 0 and "skipped" not in run.output, run.output
    assert count >= 9 and run.lines[-1].startswith(f"{count} passed")


def test_a_standalone_library_needs_nothing_of_opwright(workspace):
    workspace.add_scale_shift()
    targets = ("--target", "jax", "--target", "torch")
    workspace.generate("--package", "my_ops", "--standalone", *targets)
    workspace.write("program.py", STANDALONE)
    run = workspace.spawn("program")
    assert run.status == 0 and run.lines[-1].startswith("1 passed"), run.output


def test_they_find_a_wrong_back_end_and_rows_that_arent_independent(workspace):
    (center,) = (spec for spec in SPECS.split("---\n") if "name: Center" in spec)
    workspace.write("specs/Center.yaml", center + "independent: [B]\n")
    workspace.write("specs/Double.yaml", WITH_FAULTS)
    kernels = KERNELS.replace("x - x.mean()", "np.cumsum(x).reshape(x.shape)")
    workspace.write("for_jax_kernels.py", kernels + "double = lambda x: x + x\n")
    workspace.generate("--target", "jax")
    run = workspace.spawn(*PYTEST, "-k", "test_jax or backend or gradients")
    failed = re.findall(r"^FAILED \S+/(\S+)", run.output, re.M)
    assert "Center under vmap differs from numpy" in run.output
    assert "test_center.py::test_jax" in failed and "skipped" not in run.output
    assert [
        name for name in failed if "backend" in name or "double.py::test_jax" in name
    ] == ["test_double.py::test_backend_wrong"], run.output
