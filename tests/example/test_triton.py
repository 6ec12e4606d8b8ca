"""What only the Triton back ends promise."""

import os

import pytest

from tests.example.interpreter import needs_interpreter
from tests.workspace import REPOSITORY

torch = pytest.importorskip("torch")
pytestmark = needs_interpreter


def test_cross_entropy_allocates_nothing_as_large_as_its_logits(ops):
    logits = torch.randn(2, 3, 2000, requires_grad=True).bfloat16()
    target = torch.zeros(2, 2, dtype=torch.int64)
    with torch.profiler.profile(profile_memory=True) as profile:
        ops.cross_entropy(logits[:, :-1], target)
    largest = max(event.cpu_memory_usage for event in profile.events())
    assert target.numel() * 4 <= largest < 2000


def test_the_kernels_compile_for_a_gpu(tmp_path, workspace):
    """The interpreter runs code that the compiler refuses."""
    folders = [str(REPOSITORY / "examples/llm_ops"), os.environ.get("PYTHONPATH", "")]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(folders),
        "TRITON_INTERPRET": "0",
        "TRITON_CACHE_DIR": str(tmp_path),
    }
    run = workspace.spawn(
        "tests.example.compile_for_gpu", cwd=REPOSITORY, env=environment
    )
    assert run.status == 0, run.output
    assert len({file.name for file in tmp_path.rglob("*.cubin")}) == 9
