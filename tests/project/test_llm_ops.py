"""examples/llm_ops works without PyTorch, where an op's kernel is in numpy."""

import numpy as np
import pytest

from opwright_runtime import errors
from tests.project.llm_ops import llm_ops_workspace


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with llm_ops_workspace(tmp_path_factory.mktemp("llm_ops")) as workspace:
        yield workspace


@pytest.fixture(scope="module")
def ops(project):
    return project.library("llm_ops")


def test_attention_against_a_loop(ops):
    rng = np.random.default_rng(0)
    q, k, v = (rng.normal(size=s) for s in [(2, 6, 3, 4), (2, 2, 5, 4), (2, 2, 5, 7)])
    y = ops.attention(q, k, v, causal=True).y
    for b, h, i in np.ndindex(2, 6, 3):
        terms = np.exp(k[b, h // 3, : i + 1] @ q[b, h, i] / 2)
        np.testing.assert_allclose(
            y[b, h, i], terms @ v[b, h // 3, : i + 1] / terms.sum()
        )
    with pytest.raises(
        errors.InvalidArgumentError, match=r"H = 5 \(from q\) and G = 2"
    ):
        ops.attention(q[:, :5], k, v)
