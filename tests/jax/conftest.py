"""These tests need JAX. `.ci/jax` installs it and runs them."""

import importlib
import os
import sys

import pytest

from tests.jax.library import KERNELS, SPECS
from tests.workspace import Workspace

os.environ.setdefault("JAX_NUM_CPU_DEVICES", "2")  # for `shard_map`


@pytest.fixture(scope="session")
def own(tmp_path_factory):
    """The subpackage of the library in `library.py`."""
    with Workspace(tmp_path_factory.mktemp("own")) as workspace:
        for number, spec in enumerate(SPECS.split("---\n")):
            workspace.write(f"specs/{number}.yaml", spec)
        workspace.write("for_jax_kernels.py", KERNELS)
        workspace.generate("--package", "for_jax", "--target", "jax")
        sys.path[:0] = [str(workspace.root), str(workspace.root / "generated")]
        importlib.invalidate_caches()
        yield importlib.import_module("for_jax.jax")


@pytest.fixture
def seen(own):
    """What the library's kernels noted of their calls during the test."""
    calls = importlib.import_module("for_jax_kernels").CALLS
    calls.clear()
    return calls
