"""A transformer of llm_ops's ops trains as the same model in plain PyTorch does."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.workspace import REPOSITORY

torch = pytest.importorskip("torch")

from tests.example import transformer  # noqa: E402


@pytest.mark.parametrize(
    "names",
    ["autocast", "checkpoint", "compile", "export", "autocast checkpoint compile"],
)
def test_loss_and_gradients_match(ops, names):
    torch.compiler.reset()
    wrappers = [getattr(transformer, f"with_{name}") for name in names.split()]
    transformer.train_both(ops, wrappers)


def test_loss_and_gradients_match_under_fsdp(project, ops, tmp_path):
    folders = [project.root, project.root / "generated"]
    folders += filter(None, [os.environ.get("PYTHONPATH")])
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, folders)),
        "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
    }

    def run(rank):
        arguments = transformer.__name__, rank, tmp_path / "meeting"
        return project.spawn(*arguments, cwd=REPOSITORY, env=environment)

    with ThreadPoolExecutor(2) as pool:
        runs = [*pool.map(run, range(2))]
    assert [run.status for run in runs] == [0, 0], runs[0].output + runs[1].output
