"""These tests need PyTorch. `.ci/torch` installs it and runs them."""

import importlib
import os

import pytest

from tests.project.llm_ops import llm_ops_workspace
from tests.pytorch.libraries import with_torch


@pytest.fixture(scope="session", autouse=True)
def private_compile_cache(tmp_path_factory):
    """So that no test depends on what an earlier run compiled."""
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(tmp_path_factory.mktemp("inductor"))


@pytest.fixture(autouse=True)
def nothing_compiled():
    importlib.import_module("torch").compiler.reset()


@pytest.fixture(scope="module")
def llm_project(tmp_path_factory):
    with llm_ops_workspace(tmp_path_factory.mktemp("llm_ops")) as workspace:
        yield workspace


@pytest.fixture(scope="module")
def llm_ops(llm_project):
    return with_torch(llm_project, "llm_ops")
