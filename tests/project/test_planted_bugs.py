"""The generated tests of examples/llm_ops catch each bug that is planted in it."""

import runpy
import sys

import pytest

from opwright_runtime import errors
from tests.project.llm_ops import llm_ops_workspace
from tests.project.planted_bugs import BUGS
from tests.workspace import Workspace


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    with llm_ops_workspace(tmp_path_factory.mktemp("planted")) as workspace:
        workspace.generate()
        return workspace.root


def first_failure(root, op):
    """Runs the op's tests of its numpy kernels, on modules that are imported anew."""
    with Workspace(root):
        sys.dont_write_bytecode = True
        sys.path[:0] = [str(root), str(root / "generated")]
        tests = runpy.run_path(str(root / f"generated/tests/test_{op}.py"))
        for name, test in tests.items():
            if name.startswith("test_") and name not in ("test_torch", "test_jax"):
                try:
                    test()
                except Exception as error:
                    return error
    return None


@pytest.mark.parametrize("op", sorted({op for op, *_ in BUGS.values()}))
def test_the_right_kernels_pass(root, op):
    assert first_failure(root, op) is None


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_caught(root, bug):
    op, name, *changes = BUGS[bug]
    file = root / "llm_ops_kernels" / name
    right = planted = file.read_text()
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert planted.count(old) == 1, old
        planted = planted.replace(old, new)
    file.write_text(planted)
    try:
        failure = first_failure(root, op)
    finally:
        file.write_text(right)
    # Anything else would be a mistake in the planting.
    assert isinstance(failure, AssertionError | errors.InternalError)
