"""The example library, generated in a folder of its own."""

import shutil
from contextlib import contextmanager

from tests.workspace import REPOSITORY, Workspace


@contextmanager
def llm_ops_workspace(folder):
    skipped = shutil.ignore_patterns("generated", "site", "__pycache__")
    shutil.copytree(
        REPOSITORY / "examples/llm_ops", folder, ignore=skipped, dirs_exist_ok=True
    )
    with Workspace(folder) as workspace:
        yield workspace
