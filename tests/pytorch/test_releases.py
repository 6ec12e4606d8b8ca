"""The operators that a release generated, and the programs that it exported, work today."""

import subprocess
import sys

import pytest

import opwright_tf
from opwright_runtime import fresh_state
from tests.compatibility.fixtures import (
    AS_RELEASED,
    GENERATED_AGAIN,
    RELEASES,
    import_public_names,
    upgraded,
)

torch = pytest.importorskip("torch")

pytestmark = pytest.mark.parametrize("release", RELEASES[1:], ids=lambda p: p.name)
EACH_STATE = pytest.mark.parametrize("state", [AS_RELEASED, GENERATED_AGAIN])
NEEDS_NEW_ARCHIVES = pytest.mark.skipif(
    torch.__version__ < "2.13", reason="PyTorch 2.13 saved them, in its own format"
)

# A process can register an operator only once, so each copy runs in its own.
RUN_OWN_PROGRAM = """
import sys

import torch

sys.path[:0] = [".", "generated"]
import frozen_ops.torch

program = torch.export.load(sys.argv[1]).module()
x = torch.tensor([[1.0, 2], [3, 4]], requires_grad=True)
picked, total = program(x, torch.tensor([1]))
assert (picked.tolist(), total.tolist()) == ([[18]], [10, 50])  # of 2 * x * x
frozen_ops.torch.weigh(x, x).sum().backward()
assert x.grad.tolist() == [[2, 4], [6, 8]]
"""


def test_the_public_names_import(release):
    import_public_names(release, with_torch=True)


@NEEDS_NEW_ARCHIVES
@EACH_STATE
def test_a_program_of_the_librarys_own_ops_runs(release, state, tmp_path):
    with upgraded(release, state, tmp_path) as project:
        command = [sys.executable, "-c", RUN_OWN_PROGRAM, release / "stored/own.pt2"]
        run = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


@NEEDS_NEW_ARCHIVES
def test_a_program_of_bundled_ops_runs(release):
    pytest.importorskip("opwright_tf.torch")
    program = torch.export.load(release / "stored/bundled.pt2").module()
    x = torch.tensor([[1.0, -2], [3, 4]])
    with fresh_state():
        total, (values, indices), noise, seeded = program(x)
        _, _, other_noise, seeded_next = program(x)
    assert total.tolist() == [3, 21]
    assert (values.tolist(), indices.tolist()) == ([[1], [4]], [[0], [1]])
    assert all(0 <= value < 1 for value in noise.tolist())
    assert noise.tolist() != other_noise.tolist()
    with fresh_state():
        for drawn in (seeded, seeded_next):
            wanted = opwright_tf.random_uniform([2], dtype="float32", seed=1, seed2=2)
            assert drawn.tolist() == wanted.tolist()


@EACH_STATE
@pytest.mark.parametrize("name", ["project", "standalone"])
def test_the_generated_tests_of_the_operators_pass(release, state, name, tmp_path):
    if (name, state) == ("standalone", AS_RELEASED) and torch.__version__ < "2.13":
        pytest.skip("it holds the runtime of 0.2, which needs PyTorch 2.13")
    with upgraded(release, state, tmp_path, name) as project:
        run = project.spawn("pytest", "-q", "-p", "no:cacheprovider", "-k", "torch")
    assert run.status == 0, run.output
    assert " passed" in run.lines[-1]
