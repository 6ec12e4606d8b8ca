"""The generated tests of examples/llm_ops catch each bug that is planted in it.

test_own_tests.py shows that the kernels pass them as they are.
"""

import multiprocessing
import runpy
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest

from tests.example.interpreter import needs_interpreter
from tests.example.planted_bugs import BUGS

pytestmark = needs_interpreter


@pytest.fixture(scope="module")
def processes(project):
    """A bug may spoil memory, so each gets a process, forked with the imports done."""
    project.generate()
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        [__name__, "numba", "triton", "opwright_runtime.torch.runner", "torch._dynamo"]
    )
    return context


def failure_of(root, op, test):
    """The message of one generated test, or None if it passes."""
    sys.dont_write_bytecode = True
    sys.path[:0] = [str(root), str(root / "generated")]
    run = runpy.run_path(str(root / f"generated/tests/test_{op}.py"))[f"test_{test}"]
    try:
        run()
    except AssertionError as error:
        return str(error)
    return None


def test_no_spec_points_the_tests_at_a_bug(project):
    specs = [file.read_text() for file in project.root.glob("specs/**/*.yaml")]
    assert specs and not any("\ntests:" in spec for spec in specs)


@pytest.mark.parametrize("name", BUGS)
def test_a_planted_bug_is_caught(project, processes, name):
    bug = BUGS[name]
    file = project.root / "llm_ops_kernels" / bug.file
    right = planted = file.read_text()
    for old, new in zip(bug.edits[::2], bug.edits[1::2], strict=True):
        assert planted.count(old) == 1, old
        planted = planted.replace(old, new)
    file.write_text(planted)
    try:
        with ProcessPoolExecutor(1, processes) as pool:
            failure = pool.submit(failure_of, project.root, bug.op, bug.test).result()
    finally:
        file.write_text(right)
    assert failure is not None
    print(failure.splitlines()[0])
    # An edit that makes the kernel raise would be caught too easily.
    assert "InterpreterError" not in failure and "NameError" not in failure
