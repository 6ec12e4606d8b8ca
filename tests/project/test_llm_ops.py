"""examples/llm_ops works as its README says, and its kernels are right."""

import numpy as np
import pytest

from opwright_runtime import errors, fresh_state
from tests.project.llm_ops import llm_ops_workspace


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with llm_ops_workspace(tmp_path_factory.mktemp("llm_ops")) as workspace:
        yield workspace


@pytest.fixture(scope="module")
def ops(project):
    return project.library("llm_ops")


@pytest.mark.slow
def test_it_checks_clean_and_passes_its_own_tests(project, ops):
    check = project.run("check")
    assert check.status == 0 and check.lines[-1].endswith(
        "0 errors, 0 warnings"
    ), check.output
    tests = project.spawn("pytest", "-q")
    assert tests.status == 0, tests.output
    assert not any(
        "shape_function" in p.read_text() for p in project.root.rglob("*.yaml")
    )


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


@pytest.mark.parametrize(
    ("interleaved", "expected"), [(False, [-3, 2, 1, 4]), (True, [-2, 1, 3, 4])]
)
def test_the_rotary_embedding_is_in_place(ops, interleaved, expected):
    memory = np.array([[1.0, 9, 2, 9, 3, 9, 4, 9]])
    ops.rotary_embedding(memory[:, ::2], [[0, 1]], [[1, 0]], interleaved=interleaved)
    assert memory[0, ::2].tolist() == expected and (memory[0, 1::2] == 9).all()


def test_dropout(ops):
    with fresh_state():
        y, kept = ops.dropout(np.ones(10_000), p=0.75, seed=1)
    assert 0.23 < kept.mean() < 0.27 and (y == 4 * kept).all()
    with pytest.raises(errors.InvalidArgumentError, match="less than 1, got 2"):
        ops.Dropout.Attrs().P(2)
