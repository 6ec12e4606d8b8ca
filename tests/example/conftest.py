"""These tests need PyTorch. `.ci/llm_ops` runs them with Triton's interpreter too."""

import pytest

from tests.project.llm_ops import llm_ops_workspace
from tests.pytorch.libraries import with_torch


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with llm_ops_workspace(tmp_path_factory.mktemp("llm_ops")) as workspace:
        yield workspace


@pytest.fixture(scope="module")
def ops(project):
    return with_torch(project, "llm_ops")
