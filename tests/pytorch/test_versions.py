"""`NAME.torch` of a library with versions."""

import pytest

from tests.generator.versions.library import write_library_with_gradients
from tests.pytorch.libraries import compiled, with_torch

torch = pytest.importorskip("torch")


def test_a_formula_calls_the_ops_of_its_own_version(workspace):
    ops = with_torch(write_library_with_gradients(workspace), "versioned")
    assert ops.scale(torch.ones(1)).tolist() == [10]
    assert not hasattr(ops, "twice")
    for function in (ops.double, compiled(ops.double)):
        x = torch.ones(2, requires_grad=True)
        function(x).sum().backward()
        assert x.grad.tolist() == [2, 2]


def test_the_generated_tests_of_a_standalone_library_pass(workspace):
    write_library_with_gradients(workspace)
    workspace.generate("--standalone", "--target", "torch")
    run = workspace.spawn("pytest", "-q", "generated/tests", "-k", "test_torch")
    assert run.status == 0 and run.lines[-1].startswith("3 passed"), run.output
